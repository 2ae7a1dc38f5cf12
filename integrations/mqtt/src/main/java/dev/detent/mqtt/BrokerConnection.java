package dev.detent.mqtt;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3ClientBuilder;
import com.hivemq.client.mqtt.mqtt3.message.publish.Mqtt3Publish;
import dev.detent.api.Backoff;
import io.reactivex.schedulers.Schedulers;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The connection to a broker and its subscriptions, for any thread. No method blocks.
 *
 * <p>The client library would keep what is published while it reconnects, or while its socket is full, and send that
 * later. So each connection has a client of its own that never reconnects, and a publish is refused while earlier ones
 * have yet to reach the socket.
 *
 * <p>The library calls back on the thread that serves the socket, which saves two changes of thread for each message.
 * What runs there for a message takes no lock of this class, because a publish may wait for that thread while it has one.
 */
final class BrokerConnection {
    /** Hears whether a subscription is in force. It is called under the connection's lock, so it only takes note. */
    interface Watcher {
        void onUp();

        void onDown(String cause);
    }

    /** Called on the thread that serves the socket, so it must not block. */
    interface Receiver {
        /** Any message of any subscription, unless the broker had retained it. */
        void onMessage(String topic, byte[] payload);

        /** A publish that was refused may now succeed. */
        void onRoom();
    }

    private static final class Subscription {
        final Set<Watcher> watchers = new LinkedHashSet<>();
        boolean requested;
        boolean granted;
    }

    private static final Backoff RECONNECT = new Backoff(1, Duration.ofMillis(100), Duration.ofSeconds(5));

    /** The library begins to queue at 64 KiB, by a count that adds about a hundred bytes for each message. */
    private static final int MAX_UNWRITTEN_BYTES = 32 * 1024;

    private static final int BYTES_PER_MESSAGE = 128;

    /** For the callbacks that need the lock. */
    private static final Executor POOL = Schedulers.computation()::scheduleDirect;

    private final String address;
    private final Supplier<Mqtt3ClientBuilder> clients;
    private final int keepAliveSeconds;
    private final Map<String, Subscription> subscriptions = new HashMap<>();
    private final List<Receiver> receivers = new CopyOnWriteArrayList<>();
    private final AtomicBoolean awaitsRoom = new AtomicBoolean();

    /** Null while there is no connection. */
    private @Nullable Mqtt3AsyncClient client;

    /** Counts the tries to connect that have ended, so that news of an earlier one is ignored. */
    private long generation;

    /** Each connection has a count of its own. */
    private AtomicLong unwrittenBytes = new AtomicLong();

    private long connectedNs;
    private int failures;
    private boolean started;
    private boolean closed;
    private String trouble = "";

    BrokerConnection(String address, Supplier<Mqtt3ClientBuilder> clients, int keepAliveSeconds) {
        this.address = address;
        this.clients = clients;
        this.keepAliveSeconds = keepAliveSeconds;
    }

    String address() {
        return address;
    }

    void add(Receiver receiver) {
        receivers.add(receiver);
    }

    void remove(Receiver receiver) {
        receivers.remove(receiver);
    }

    synchronized String trouble() {
        return trouble;
    }

    /** While there is no connection, the watcher first hears how the next try ends. */
    synchronized void watch(String filter, Watcher watcher) {
        if (closed) {
            watcher.onDown(trouble);
            return;
        }
        Subscription subscription = subscriptions.computeIfAbsent(filter, unknown -> new Subscription());
        subscription.watchers.add(watcher);
        if (subscription.granted) {
            watcher.onUp();
        } else if (!started) {
            started = true;
            connectAfter(0);
        } else {
            request(filter, subscription);
        }
    }

    /** The subscription stays for as long as this connection does, since its watcher mostly comes back. */
    synchronized void unwatch(String filter, Watcher watcher) {
        Subscription subscription = subscriptions.get(filter);
        if (subscription != null) {
            subscription.watchers.remove(watcher);
        }
    }

    synchronized void unsubscribeIfUnwatched(String filter) {
        Subscription subscription = subscriptions.get(filter);
        if (subscription != null && subscription.watchers.isEmpty()) {
            subscriptions.remove(filter);
            if (client != null) {
                var unused = client.unsubscribeWith().topicFilter(filter).send();
            }
        }
    }

    /** After false, the message has not left and never will. */
    synchronized boolean publish(String topic, byte[] payload) {
        if (client == null || isFull()) {
            return false;
        }
        AtomicLong unwritten = unwrittenBytes;
        int bytes = payload.length + topic.length() + BYTES_PER_MESSAGE;
        unwritten.addAndGet(bytes);
        var unused = client.publishWith()
                .topic(topic)
                .qos(MqttQos.AT_MOST_ONCE)
                .payload(payload)
                .send()
                .whenComplete((written, failure) -> onWritten(unwritten.addAndGet(-bytes)));
        return true;
    }

    private boolean isFull() {
        if (unwrittenBytes.get() <= MAX_UNWRITTEN_BYTES) {
            return false;
        }
        awaitsRoom.set(true);
        // The last write may have ended before it could see that.
        return unwrittenBytes.get() > MAX_UNWRITTEN_BYTES;
    }

    private void onWritten(long bytesLeft) {
        if (bytesLeft <= MAX_UNWRITTEN_BYTES / 2 && awaitsRoom.compareAndSet(true, false)) {
            receivers.forEach(Receiver::onRoom);
        }
    }

    private void connectAfter(long delayNs) {
        long own = generation;
        CompletableFuture.delayedExecutor(delayNs, TimeUnit.NANOSECONDS).execute(() -> connect(own));
    }

    private void connect(long own) {
        if (!isCurrent(own)) {
            return;
        }
        try {
            Mqtt3AsyncClient made = clients.get()
                    .executorConfig()
                    .applicationScheduler(Schedulers.from(Runnable::run))
                    .applyExecutorConfig()
                    .addDisconnectedListener(end -> onLost(own, end.getCause()))
                    .buildAsync();
            made.publishes(MqttGlobalPublishFilter.ALL, this::onMessage);
            var unused = made.connectWith()
                    .cleanSession(true)
                    .keepAlive(keepAliveSeconds)
                    .send()
                    .thenRunAsync(() -> onConnected(own, made), POOL);
        } catch (RuntimeException e) {
            onLost(own, e);
        }
    }

    private synchronized boolean isCurrent(long own) {
        return own == generation;
    }

    private synchronized void onConnected(long own, Mqtt3AsyncClient made) {
        if (!isCurrent(own)) {
            var unused = made.disconnect();
            return;
        }
        client = made;
        connectedNs = System.nanoTime();
        trouble = "";
        subscriptions.values().removeIf(subscription -> subscription.watchers.isEmpty());
        Map.copyOf(subscriptions).forEach(this::request);
    }

    private void request(String filter, Subscription subscription) {
        if (client != null && !subscription.requested) {
            long own = generation;
            subscription.requested = true;
            var unused = client.subscribeWith()
                    .topicFilter(filter)
                    .qos(MqttQos.AT_MOST_ONCE)
                    .send()
                    .whenCompleteAsync(
                            (grant, failure) -> onAnswered(own, filter, subscription, failure == null), POOL);
        }
    }

    private synchronized void onAnswered(long own, String filter, Subscription subscription, boolean granted) {
        if (!isCurrent(own)) {
            return;
        }
        subscription.requested = granted;
        subscription.granted = granted;
        if (granted) {
            subscription.watchers.forEach(Watcher::onUp);
        } else {
            String cause = address + " did not grant a subscription to " + filter + ": look at its access rules";
            warn(cause);
            subscription.watchers.forEach(watcher -> watcher.onDown(cause));
        }
    }

    private void onMessage(Mqtt3Publish message) {
        if (!message.isRetain()) {
            String topic = message.getTopic().toString();
            byte[] payload = message.getPayloadAsBytes();
            receivers.forEach(receiver -> receiver.onMessage(topic, payload));
        }
    }

    private synchronized void onLost(long own, Throwable error) {
        if (!isCurrent(own)) {
            return;
        }
        // A broker that takes a connection and drops it at once must not be called ten times a second.
        boolean wasSound = client != null
                && System.nanoTime() - connectedNs > RECONNECT.longest().toNanos();
        failures = wasSound ? 0 : Math.min(failures + 1, Integer.SIZE);
        String cause = address + ": " + describe(error);
        if (trouble.isEmpty()) {
            warn(cause);
        }
        end(cause);
        long waitNs = RECONNECT.waitNs(0, failures);
        // A whole fleet loses its broker at the same moment.
        connectAfter(ThreadLocalRandom.current().nextLong(waitNs / 2, waitNs));
    }

    private static String describe(Throwable error) {
        Throwable cause = error.getCause();
        return cause != null && cause.getMessage() != null ? describe(cause) : String.valueOf(error.getMessage());
    }

    private static void warn(String text) {
        System.getLogger("dev.detent").log(Level.WARNING, text);
    }

    private void end(String cause) {
        generation++;
        client = null;
        unwrittenBytes = new AtomicLong();
        trouble = cause;
        for (Subscription subscription : subscriptions.values()) {
            subscription.requested = false;
            subscription.granted = false;
            subscription.watchers.forEach(watcher -> watcher.onDown(cause));
        }
    }

    synchronized void close() {
        Mqtt3AsyncClient last = client;
        closed = true;
        end(address + ": its MqttBroker has been closed");
        if (last != null) {
            var unused = last.disconnect();
        }
    }
}
