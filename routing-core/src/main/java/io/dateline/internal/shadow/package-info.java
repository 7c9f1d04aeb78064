/** Replays a sample of reads on the target, and compares the answers. */
@NullMarked
package io.dateline.internal.shadow;

import org.jspecify.annotations.NullMarked;
