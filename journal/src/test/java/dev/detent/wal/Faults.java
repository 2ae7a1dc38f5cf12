package dev.detent.wal;

import dev.detent.store.Appender;
import dev.detent.store.Draft;
import dev.detent.store.Mark;
import dev.detent.store.Store;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;

/** Wraps a real store, so that a test can watch its calls, named as in "Appender.force", and make them fail. */
final class Faults {
    private static final Set<Class<?>> WRAPPED = Set.of(Appender.class, Draft.class, Mark.class);

    interface Hook {
        void before(String call) throws IOException;
    }

    volatile Hook hook = call -> {};
    String cacheId = "first boot";

    void fail(String failingCall, IOException failure) {
        hook = call -> {
            if (call.equals(failingCall)) {
                throw failure;
            }
        };
    }

    void heal() {
        hook = call -> {};
    }

    Store wrap(Store store) {
        return (Store) wrap(Store.class, store);
    }

    private Object wrap(Class<?> type, Object real) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (method.getName().equals("cacheId")) {
                return cacheId;
            }
            hook.before(type.getSimpleName() + "." + method.getName());
            try {
                Object result = method.invoke(real, arguments);
                return WRAPPED.contains(method.getReturnType()) ? wrap(method.getReturnType(), result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }
}
