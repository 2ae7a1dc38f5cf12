package dev.detent.client;

import dev.detent.engine.Command;
import dev.detent.engine.Engine;
import dev.detent.hotpath.ReadyQueue;

/** The engine's end of a way to the application. It runs none of the application's code, and never waits for it. */
public abstract class Outlet extends ReadyQueue.Member {
    Outlet() {}

    /** Takes a command that has its outcome, with its followers. The application need not see it before {@link #publish}. */
    abstract void add(Command command);

    abstract void publish();

    /** Returns to the engine the commands that the application is done with, and says how many. */
    abstract int reclaim(Engine engine);

    /** Whether any command has yet to be reclaimed. */
    abstract boolean holdsCommands();
}
