/** What an application writes to route its Spring Data Cassandra repositories. Sub-packages are not API. */
@NullMarked
package io.dateline.spring;

import org.jspecify.annotations.NullMarked;
