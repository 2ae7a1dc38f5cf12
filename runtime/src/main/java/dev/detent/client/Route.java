package dev.detent.client;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Result;
import dev.detent.engine.Command;
import dev.detent.engine.StreamSession;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Where a command goes, and where its outcome comes out. Each handle on a stream has one, and so has each call.
 *
 * @param live the stream's count of commands that have yet to reach the application
 * @param future takes the outcome in place of a poller's handler
 * @param textKey the key of the one command that takes this route, if that is text
 */
public record Route(
        StreamSession stream,
        AtomicLong live,
        Outlet outlet,
        @Nullable CompletableFuture<Result> future,
        @Nullable Key textKey) {

    static Route of(Command command) {
        return (Route) command.attachment();
    }

    /** The ring has room for a key's halves only, so that other keys do not pay for text. */
    Route carrying(Key key) {
        return key.kind() == KeyKind.TEXT ? new Route(stream, live, outlet, future, key) : this;
    }
}
