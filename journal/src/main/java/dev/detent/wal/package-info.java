/** Internal. The write-ahead log: batches, segments, checkpoints and recovery, over any store. */
@NullMarked
package dev.detent.wal;

import org.jspecify.annotations.NullMarked;
