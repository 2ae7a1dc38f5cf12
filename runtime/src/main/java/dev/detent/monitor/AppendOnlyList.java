package dev.detent.monitor;

import java.util.AbstractList;
import java.util.Arrays;

/** A list that is only added to, and that any thread reads without a lock. Unlike a copy-on-write list, it grows in constant time. */
public final class AppendOnlyList<T> extends AbstractList<T> {
    private volatile Object[] items = new Object[4];
    private volatile int size;

    @Override
    public synchronized boolean add(T item) {
        if (size == items.length) {
            items = Arrays.copyOf(items, 2 * size);
        }
        items[size] = item;
        size++;
        return true;
    }

    @Override
    @SuppressWarnings("unchecked")
    public T get(int index) {
        return (T) items[index];
    }

    @Override
    public int size() {
        return size;
    }
}
