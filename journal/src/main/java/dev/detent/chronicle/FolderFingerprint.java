package dev.detent.chronicle;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.agrona.CloseHelper;

/**
 * Tells a journal's own files from a copy or a restored backup, however they were mounted or given away since.
 *
 * <p>The main evidence is the witness, an empty file that is replaced at every open and close. A restore has to make the
 * backup's witness again, and nothing can give a file an earlier birth time. Where birth times are not known, the change
 * time stands in, and a change of owner then looks like a restore.
 *
 * <p>A backup of a journal that has been open ever since has the present witness. So that of an open journal is a
 * symbolic link, which cannot be written over and has to be made again. Rsync skips it, but puts back the mark, and a
 * mark that is a new file, or was changed other than by a write while the identity was not, gives that away.
 */
final class FolderFingerprint {
    private static final String WITNESS_PREFIX = "witness-";
    private static final String SEPARATOR = "\n";
    private static final int PARTS = 5;

    private final Folder folder;
    private boolean metFormat1;

    /** What the filesystem keeps about a file. Only the modification time can be set. */
    private record Inode(String number, String born, String modified, String changed) {
        static Inode of(Path file) throws IOException {
            Map<String, Object> found =
                    Files.readAttributes(file, "unix:ino,creationTime,lastModifiedTime,ctime", NOFOLLOW_LINKS);
            return new Inode(
                    String.valueOf(found.get("ino")),
                    String.valueOf(found.get("creationTime")),
                    String.valueOf(found.get("lastModifiedTime")),
                    String.valueOf(found.get("ctime")));
        }

        static Inode parse(String text) {
            String[] fields = text.split(" ", -1);
            return new Inode(fields[0], fields[1], fields[2], fields[3]);
        }

        String text() {
            return String.join(" ", number, born, modified, changed);
        }

        boolean wasLastChangedByAWrite() {
            return changed.equals(modified);
        }
    }

    FolderFingerprint(Folder folder) {
        this.folder = folder;
    }

    static boolean isWitness(String name) {
        return Folder.isRandomName(WITNESS_PREFIX, name);
    }

    String take(boolean forWriting) throws IOException {
        String name = Folder.randomName(WITNESS_PREFIX);
        Path witness = folder.resolve(name);
        try {
            if (forWriting) {
                folder.handOver(Files.createSymbolicLink(witness, Path.of(Folder.IDENTITY)));
            } else {
                folder.openOrCreate(witness).close();
            }
            folder.force();
        } catch (IOException e) {
            throw folder.explain(e);
        }
        return String.join(
                SEPARATOR,
                name,
                Inode.of(witness).text(),
                inode(Folder.IDENTITY).text(),
                inode(MarkFile.NAME).text(),
                folder.path().toRealPath().toString());
    }

    void revokeAllExcept(String fingerprint) throws IOException {
        for (String name : folder.names()) {
            if (isWitness(name) && !fingerprint.startsWith(name + SEPARATOR)) {
                Files.deleteIfExists(folder.resolve(name));
            }
        }
        if (metFormat1) {
            // Its fingerprint is the identity's change time, which this renews. Only the file's owner may.
            Path identity = folder.resolve(Folder.IDENTITY);
            CloseHelper.quietClose(
                    () -> Files.setAttribute(identity, "unix:mode", Files.getAttribute(identity, "unix:mode")));
            metFormat1 = false;
        }
    }

    boolean matches(String fingerprint) throws IOException {
        String[] parts = fingerprint.split(SEPARATOR, PARTS);
        try {
            Inode identity = inode(Folder.IDENTITY);
            if (parts.length < PARTS) {
                // Format 1 had no witness.
                metFormat1 = true;
                return fingerprint.equals(identity.number + " " + identity.changed)
                        && (lacksMark() || inode(MarkFile.NAME).wasLastChangedByAWrite());
            }
            Inode formerIdentity = Inode.parse(parts[2]);
            boolean allWereChanged = !identity.changed.equals(formerIdentity.changed);
            return isSame(inode(parts[0]), Inode.parse(parts[1]))
                    && identity.modified.equals(formerIdentity.modified)
                    && isMarkOwn(Inode.parse(parts[3]), allWereChanged)
                    && !isCloneOf(Path.of(parts[4]), identity);
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    private boolean isSame(Inode now, Inode former) throws IOException {
        return now.number.equals(former.number)
                && (now.changed.equals(former.changed) || (now.born.equals(former.born) && knowsBirthTimes()));
    }

    private boolean isMarkOwn(Inode former, boolean allWereChanged) throws IOException {
        if (lacksMark()) {
            return true;
        }
        Inode mark = inode(MarkFile.NAME);
        return mark.number.equals(former.number)
                && (mark.wasLastChangedByAWrite() || mark.changed.equals(former.changed) || allWereChanged);
    }

    /** A missing mark is no sign of a copy. Recovery reports it as damage. */
    private boolean lacksMark() {
        return Files.notExists(folder.resolve(MarkFile.NAME));
    }

    /** A snapshot or a cloned disk keeps every inode, and can be told only while the original is still in its place. */
    private boolean isCloneOf(Path formerPlace, Inode identity) throws IOException {
        Path original = formerPlace.resolve(Folder.IDENTITY);
        if (!Files.exists(original) || Files.isSameFile(original, folder.resolve(Folder.IDENTITY))) {
            return false;
        }
        Inode other = Inode.of(original);
        return other.number.equals(identity.number) && other.modified.equals(identity.modified);
    }

    /** Without a birth time, Java gives the modification time or 1970. A folder's two times differ once it is in use. */
    private boolean knowsBirthTimes() throws IOException {
        Inode self = Inode.of(folder.path().toRealPath());
        return !self.born.equals(self.modified)
                && !self.born.equals(FileTime.fromMillis(0).toString());
    }

    private Inode inode(String name) throws IOException {
        return Inode.of(folder.resolve(name));
    }
}
