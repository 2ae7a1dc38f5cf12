package dev.detent.matrix;

import static dev.detent.world.World.MILLISECOND;

import dev.detent.store.Appender;
import dev.detent.store.Lease;
import dev.detent.store.Store;
import dev.detent.store.StoreAwayException;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.World;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A journal in a simulated database, which has only what was forced, fences by term, and leases itself. */
final class SharedJournal {
    static final long LEASE_NS = 200 * MILLISECOND;

    private final World world;
    private final Store disk;
    private long term;
    private long renewedNs = -2 * LEASE_NS;

    SharedJournal(World world) {
        this.world = world;
        Service database = new Service(new SimulatedMachine(world, "database", 0), process -> () -> {}, ending -> {});
        database.start();
        disk = database.process().store();
    }

    boolean isVacant() {
        return world.nowNs() - renewedNs > LEASE_NS * 3 / 2;
    }

    /** One host's view, from the moment that it takes over. */
    final class Term implements Lease {
        private final long own = ++term;
        private final BooleanSupplier reachable;
        private long expiresNs;
        private boolean lost;

        Term(BooleanSupplier reachable) {
            this.reachable = reachable;
            renew();
        }

        /** Returns whether that worked. */
        boolean renew() {
            if (!reachable.getAsBoolean()) {
                return false;
            }
            lost = own != term;
            if (!lost) {
                renewedNs = world.nowNs();
                expiresNs = renewedNs + LEASE_NS;
            }
            return !lost;
        }

        Store store() {
            return proxy(Store.class, (self, method, arguments) -> switch (method.getName()) {
                case "lease" -> this;
                case "lock", "unlock" -> null;
                case "location" -> "the database";
                case "freeBytes", "uptime", "openIndex" -> call(disk, method, arguments);
                case "prepare" -> buffered((Appender) fenced(method, arguments));
                default -> fenced(method, arguments);
            });
        }

        private Object fenced(Method method, Object[] arguments) throws Throwable {
            passFence();
            return call(disk, method, arguments);
        }

        private void passFence() throws IOException {
            if (!renew()) {
                throw lost ? new IOException("taken over") : new StoreAwayException("is away");
            }
        }

        /** Half of the forces that fail for lack of an answer have been committed all the same. */
        private Appender buffered(Appender file) {
            List<byte[]> unforced = new ArrayList<>();
            return new Appender() {
                @Override
                public int room() {
                    return file.room()
                            - unforced.stream()
                                    .mapToInt(entry -> entry.length + 16)
                                    .sum();
                }

                @Override
                public void append(DirectBuffer buffer, int offset, int length) {
                    byte[] entry = new byte[length];
                    buffer.getBytes(offset, entry);
                    unforced.add(entry);
                }

                @Override
                public long end() {
                    return file.end();
                }

                @Override
                public void force() throws IOException {
                    if (own == term
                            && (reachable.getAsBoolean() || world.random().chance(0.5))) {
                        for (byte[] entry : unforced) {
                            file.append(new UnsafeBuffer(entry), 0, entry.length);
                        }
                        unforced.clear();
                    }
                    passFence();
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public long term() {
            return own;
        }

        @Override
        public boolean isHeld() {
            return world.nowNs() < expiresNs;
        }

        @Override
        public boolean isLost() {
            return lost;
        }

        @Override
        public String trouble() {
            return isHeld() ? "" : "has no lease";
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
