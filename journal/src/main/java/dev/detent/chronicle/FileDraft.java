package dev.detent.chronicle;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.store.Draft;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;

/** A plain file with the framing of a queue, written under another name and then renamed. */
final class FileDraft implements Draft {
    private final Folder folder;
    private final Path target;
    private final Path draft;
    private final FileChannel channel;
    private ByteBuffer frame = ByteBuffer.allocate(0);
    private long end;

    FileDraft(Folder folder, String name) throws IOException {
        this.folder = folder;
        target = folder.resolve(name);
        draft = folder.draftOf(name);
        Files.deleteIfExists(draft);
        channel = folder.openOrCreate(draft);
    }

    @Override
    public void append(DirectBuffer buffer, int offset, int length) throws IOException {
        int framed = QueueFile.framed(length);
        if (frame.capacity() < framed) {
            frame = ByteBuffer.allocate(BitUtil.findNextPositivePowerOfTwo(framed))
                    .order(LITTLE_ENDIAN);
        }
        frame.clear().limit(framed).putInt(framed - Integer.BYTES, 0).putInt(0, EntryScanner.ENTRY | length);
        buffer.getBytes(offset, frame.array(), Integer.BYTES, length);
        try {
            Folder.write(channel, frame, end);
        } catch (IOException e) {
            throw folder.explain(e);
        }
        end += framed;
    }

    /** For a file without framing. */
    void write(ByteBuffer bytes, long position) throws IOException {
        Folder.write(channel, bytes, position);
    }

    void force() throws IOException {
        channel.force(false);
    }

    @Override
    public void publish() throws IOException {
        try {
            channel.force(true);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            folder.force();
        } catch (IOException e) {
            throw folder.explain(e);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
        Files.deleteIfExists(draft);
    }
}
