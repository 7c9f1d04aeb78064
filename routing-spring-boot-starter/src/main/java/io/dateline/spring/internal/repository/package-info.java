/** The methods of a routed repository, each turned into query objects or mutations. */
@NullMarked
package io.dateline.spring.internal.repository;

import org.jspecify.annotations.NullMarked;
