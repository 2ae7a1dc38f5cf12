package dev.detent.mqtt;

import static dev.detent.testing.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3BlockingClient;
import com.hivemq.client.mqtt.mqtt3.message.publish.Mqtt3Publish;
import dev.detent.driver.Attempt;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** Devices that know nothing of Detent. Each acts on "ID COMMAND" at relays/N/cmd, and answers "ID ok" at relays/N/ack. */
final class Relays implements AutoCloseable {
    /** What becomes of the next answers. Null loses one. */
    final Queue<UnaryOperator<String>> next = new ConcurrentLinkedQueue<>();

    final List<String> ids = new CopyOnWriteArrayList<>();

    private final Mqtt3BlockingClient client;
    private final BiConsumer<Integer, Long> hardware;

    Relays(Mosquitto broker, BiConsumer<Integer, Long> hardware) {
        this.hardware = hardware;
        client = MqttClient.builder()
                .useMqttVersion3()
                .serverHost("127.0.0.1")
                .serverPort(broker.port)
                .automaticReconnect()
                .initialDelay(20, TimeUnit.MILLISECONDS)
                .maxDelay(100, TimeUnit.MILLISECONDS)
                .applyAutomaticReconnect()
                .buildBlocking();
        client.connect();
        client.toAsync()
                .subscribeWith()
                .topicFilter("relays/+/cmd")
                .callback(this::obey)
                .send()
                .join();
    }

    static String address(int relay) {
        return "relay:relays/" + relay + "/cmd?answer=relays/" + relay + "/ack";
    }

    static byte[] command(long number) {
        return ("{id} " + number).getBytes(UTF_8);
    }

    static void read(byte[] answer, Attempt attempt) {
        switch (new String(answer, UTF_8).split(" ", 2)[1]) {
            case "ok" -> attempt.done(0, answer);
            case "locked" -> attempt.rejected(423);
            case "working" -> attempt.running();
            default -> throw new IllegalArgumentException("not an answer");
        }
    }

    private void obey(Mqtt3Publish message) {
        int relay = Integer.parseInt(message.getTopic().getLevels().get(1));
        String[] words = new String(message.getPayloadAsBytes(), UTF_8).split(" ", 3);
        hardware.accept(relay, Long.valueOf(words[1]));
        ids.add(words[0]);
        UnaryOperator<String> fate = next.poll();
        String answer = fate == null ? words[0] + " ok" : fate.apply(words[0]);
        if (answer != null) {
            say(relay, answer, false);
        }
    }

    void say(int relay, String answer, boolean retained) {
        var unused = client.toAsync()
                .publishWith()
                .topic("relays/" + relay + "/ack")
                .payload(answer.getBytes(UTF_8))
                .retain(retained)
                .send();
    }

    @Override
    public void close() {
        await(() -> client.getState().isConnected());
        client.disconnect();
    }
}
