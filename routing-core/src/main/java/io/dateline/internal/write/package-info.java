/** The write path: mutations are serialized, stamped once, routed, checked against each store, and sent in batches. */
@NullMarked
package io.dateline.internal.write;

import org.jspecify.annotations.NullMarked;
