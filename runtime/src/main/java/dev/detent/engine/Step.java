package dev.detent.engine;

/** What came of trying to move a command on through its stream. */
enum Step {
    /** It has moved on, and the next command can be tried. */
    NEXT,
    /** It waits for an answer, a connection or a timer. Each of those gives the stream a turn. */
    SLEEP,
    /** It waits for the disk or for room on the link. Those have to be polled for, so it is tried again in the next turn. */
    RETRY
}
