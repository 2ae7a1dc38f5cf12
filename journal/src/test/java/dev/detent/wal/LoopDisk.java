package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** A small filesystem in a file, whose power can be cut. Skips the test where one cannot be mounted. */
public final class LoopDisk implements AutoCloseable {
    private static final int SMALLEST_MEBIBYTES = 300;

    public final Path root;
    private final Path image;

    public LoopDisk(Path temp, int mebibytes) throws IOException {
        this(temp, mebibytes, "ext4");
    }

    /** Btrfs and XFS are made as small as they can be, and a file then takes up what is too much. */
    public LoopDisk(Path temp, int mebibytes, String type) throws IOException {
        String make = switch (type) {
            case "ext4" -> "mkfs.ext4 -q -b 4096 -m 0";
            case "xfs" -> "mkfs.xfs -q -m reflink=1";
            default -> "mkfs." + type + " -q";
        };
        image = temp.resolve("disk.img");
        root = Files.createDirectory(temp.resolve("disk"));
        try (RandomAccessFile file = new RandomAccessFile(image.toFile(), "rw")) {
            file.setLength((long) (type.equals("ext4") ? mebibytes : SMALLEST_MEBIBYTES) << 20);
        }
        boolean mounted = run("xfs_io -V && " + make + " \"$1\" && mount -o loop \"$1\" \"$2\"");
        if (!mounted) {
            System.err.println(
                    "SKIPPED: a test on a real filesystem needs root, loop devices, xfs_io and mkfs." + type);
        }
        assumeTrue(mounted, "cannot mount a loop device");
        long excess = root.toFile().getUsableSpace() - ((long) mebibytes << 20);
        assertTrue(excess <= 0 || run("fallocate -l " + excess + " \"$2/excess\""));
    }

    /** Makes a folder's files share their blocks with a copy, so that writing over them needs room. */
    public void reflink(Path folder) throws IOException {
        assertTrue(run("cp -a --reflink=always '" + folder + "' \"$2/reflinked\" || test -d \"$2/reflinked\""));
    }

    /** Takes all the room that there is, until the file is deleted. */
    public Path fill() throws IOException {
        assertTrue(run("for size in 1M 4k 4k; do dd if=/dev/zero of=\"$2/ballast\" bs=$size oflag=append conv=notrunc;"
                + " sync -f \"$2\"; done; true"));
        return root.resolve("ballast");
    }

    /** From now on, nothing more reaches the disk. */
    public void cutPower() throws IOException {
        assertTrue(run("xfs_io -x -c shutdown \"$2\""));
    }

    /** Drops the cache. */
    public void remount() throws IOException {
        assertTrue(run("umount \"$2\" && mount -o loop \"$1\" \"$2\""));
    }

    @Override
    public void close() throws IOException {
        assertTrue(run("umount --lazy \"$2\""));
    }

    private boolean run(String script) throws IOException {
        Process process = new ProcessBuilder("sh", "-c", script, "sh", image.toString(), root.toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        return process.onExit().join().exitValue() == 0;
    }
}
