package io.dateline.internal.read;

import io.dateline.internal.model.Cells;
import java.util.Collection;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A stage that must see all of its input before it can give any output. */
interface BlockingOperator {

    /** Takes a row, and says whether it wants more. */
    boolean add(Cells row);

    Source finish();

    static Source rows(Collection<Cells> rows) {
        Iterator<Cells> iterator = rows.iterator();
        return new Source() {
            @Override
            public void start() {}

            @Override
            public @Nullable Cells poll() {
                return iterator.hasNext() ? iterator.next() : null;
            }

            @Override
            public @Nullable CompletableFuture<?> blockedOn() {
                return null;
            }
        };
    }

    /** The output of this stage, given its input. */
    default Source over(Source input) {
        return new Source() {
            private @Nullable Source output;

            @Override
            public void start() {
                (output == null ? input : output).start();
            }

            @Override
            public @Nullable Cells poll() {
                while (output == null) {
                    Cells row = input.poll();
                    if (row == null && input.blockedOn() != null) {
                        return null;
                    }
                    if (row == null || !add(row)) {
                        output = finish();
                    }
                }
                return output.poll();
            }

            @Override
            public @Nullable CompletableFuture<?> blockedOn() {
                return (output == null ? input : output).blockedOn();
            }
        };
    }
}
