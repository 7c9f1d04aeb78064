/** Reads {@code dateline.*}, connects the stores and takes over annotated repositories. Nothing here is API. */
@NullMarked
package io.dateline.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
