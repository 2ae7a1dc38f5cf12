package example.plant;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.detent.DeviceServer;
import dev.detent.handler.DeviceDefinition;
import dev.detent.log.OpenMode;
import example.Orders;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/**
 * Simulates the equipment of {@link example.ControlLoop}, {@link example.Recipe} and {@link example.OrderService}, and
 * prints what it really does. It also places an order every second.
 */
public final class Plant {
    private Plant() {}

    public static void main(String[] args) throws Exception {
        try (DeviceServer cutter = serve("cutter", Cutter.of(Plant::turn, Plant::show), 7401);
                DeviceServer mixer = serve("mixer", Mixer.of(Plant::mix), 7402);
                Dispensers dispensers = new Dispensers(7403, dose -> show("dose " + dose));
                Orders shop = new Orders(Path.of("orders.db"))) {
            System.out.println("ready");
            Random customers = new Random();
            while (true) {
                shop.place(1 + customers.nextInt(Dispensers.UNITS), 1 + customers.nextInt(500));
                Thread.sleep(1000);
            }
        }
    }

    private static DeviceServer serve(String name, DeviceDefinition definition, int port) {
        return DeviceServer.builder(definition)
                .journal(Path.of(name + "-journal"), OpenMode.OPEN_OR_CREATE)
                .listen("tcp://127.0.0.1:" + port);
    }

    private static void show(Object effect) {
        System.out.println(effect);
    }

    private static void turn(long speed) {
        if (speed == 0) {
            System.out.println("motor off");
        }
    }

    private static CompletableFuture<?> mix(String step) {
        System.out.println(step);
        return new CompletableFuture<>().completeOnTimeout(null, 300, MILLISECONDS);
    }
}
