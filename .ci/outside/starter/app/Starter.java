package app;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Result;
import dev.detent.spring.DetentHost;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Reads from the pump through a host that the starter makes from properties. */
@SpringBootApplication
public class Starter {
    public static void main(String[] args) {
        try (ConfigurableApplicationContext context = SpringApplication.run(Starter.class, args)) {
            Result level = context.getBean(DetentHost.class).stream("pump", "levels")
                    .call(Operation.read("get"), Key.NONE, new byte[0], Duration.ofSeconds(60));
            System.out.println("starter " + level.outcome());
        }
    }
}
