/** Reads legacy to answer questions before a migration, and after it. Nothing here writes. */
@NullMarked
package io.dateline.internal.sync.survey;

import org.jspecify.annotations.NullMarked;
