/** The starter's implementation. Nothing here or below is API. */
@NullMarked
package io.dateline.spring.internal;

import org.jspecify.annotations.NullMarked;
