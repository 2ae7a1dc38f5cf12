package dev.detent.injection;

import dev.detent.frame.FrameFault;
import dev.detent.frame.FrameFormat;
import dev.detent.frame.FrameHandler;
import dev.detent.frame.FrameReader;
import dev.detent.frame.MessageCursor;
import dev.detent.run.RunReader;
import dev.detent.wire.AnswerDecoder;
import dev.detent.wire.AnswerRunDecoder;
import dev.detent.wire.AskDecoder;
import dev.detent.wire.ExecuteDecoder;
import dev.detent.wire.ExecuteRunDecoder;
import dev.detent.wire.MessageHeaderDecoder;
import dev.detent.wire.Verdict;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A copy of one frame, with what the faults need to know of it.
 *
 * @param carriesWork whether it has a command, a question or an answer
 * @param results how many commands it is the first to report as done
 */
record FrameCopy(DirectBuffer bytes, boolean carriesWork, int commands, int results) {
    static FrameReader reader(Consumer<FrameCopy> consumer) {
        return new FrameReader(new FrameHandler() {
            @Override
            public void onFrame(MessageCursor messages) {
                consumer.accept(read(messages));
            }

            @Override
            public void onFault(FrameFault fault) {
                // The device would have refused these bytes too.
            }
        });
    }

    int length() {
        return bytes.capacity();
    }

    private static FrameCopy read(MessageCursor messages) {
        int start = messageOffset(messages) - FrameFormat.HEADER_LENGTH;
        boolean carriesWork = false;
        int commands = 0;
        int results = 0;
        while (messages.next()) {
            int template = messages.templateId();
            commands += commandsIn(messages);
            results += newResultsIn(messages);
            carriesWork |= commands + results > 0
                    || template == AskDecoder.TEMPLATE_ID
                    || template == AnswerDecoder.TEMPLATE_ID;
        }
        byte[] copy = new byte[messages.limit() - start];
        messages.buffer().getBytes(start, copy);
        return new FrameCopy(new UnsafeBuffer(copy), carriesWork, commands, results);
    }

    private static int messageOffset(MessageCursor messages) {
        return messages.blockOffset() - MessageHeaderDecoder.ENCODED_LENGTH;
    }

    private static int commandsIn(MessageCursor messages) {
        if (messages.templateId() != ExecuteRunDecoder.TEMPLATE_ID) {
            return messages.templateId() == ExecuteDecoder.TEMPLATE_ID ? 1 : 0;
        }
        ExecuteRunDecoder run =
                new ExecuteRunDecoder().wrap(messages.buffer(), messages.blockOffset(), messages.blockLength(), 0);
        run.skipStream();
        return RunReader.count(messages.buffer().byteArray(), run.limit());
    }

    private static int newResultsIn(MessageCursor messages) {
        if (messages.templateId() != AnswerRunDecoder.TEMPLATE_ID) {
            return messages.templateId() == AnswerDecoder.TEMPLATE_ID && isNewResult(messages) ? 1 : 0;
        }
        return RunReader.count(messages.buffer().byteArray(), messages.blockOffset() + messages.blockLength());
    }

    private static boolean isNewResult(MessageCursor messages) {
        AnswerDecoder answer =
                new AnswerDecoder().wrap(messages.buffer(), messages.blockOffset(), messages.blockLength(), 0);
        return answer.verdictRaw() == Verdict.DONE.value() && !answer.flags().repeated();
    }
}
