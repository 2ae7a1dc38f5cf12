package dev.detent.engine;

import dev.detent.api.Settings;

/**
 * A token bucket for the questions that the host asks a device on its own initiative. Each takes a token, which comes
 * back with its answer, so the bucket bounds exactly the load that a struggling device does not keep up with. Tokens
 * also come as commands finish, and at a slow fixed rate.
 */
final class QuestionBudget {
    private final long costNs;
    private final long earningNs;
    private final long burstNs;

    /** The budget is kept as time: it holds {@code now - emptyAtNs} of credit, up to the burst. */
    private long emptyAtNs;

    QuestionBudget(Settings settings, long nowNs) {
        costNs = 1_000_000_000L / settings.extraWorkPerSecond();
        earningNs = costNs * settings.extraWorkPercent() / 100;
        burstNs = costNs * settings.extraWorkBurst();
        emptyAtNs = nowNs - burstNs;
    }

    /** When a question can next be paid for. */
    long availableAtNs() {
        return emptyAtNs + costNs;
    }

    void spend(long nowNs) {
        emptyAtNs = Math.max(emptyAtNs, nowNs - burstNs) + costNs;
    }

    void onAnswered(long nowNs) {
        credit(costNs, nowNs);
    }

    void onFinished(int commands, long nowNs) {
        credit(commands * earningNs, nowNs);
    }

    private void credit(long amountNs, long nowNs) {
        emptyAtNs = Math.max(emptyAtNs - amountNs, nowNs - burstNs);
    }
}
