package io.dateline.oracle;

import com.datastax.dse.driver.api.core.cql.reactive.ReactiveResultSet;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/** All that an application can see of one statement, in a form that two sessions should agree on. */
record SessionAnswer(
        List<String> variables, List<String> columns, List<List<String>> rows, boolean applied, Class<?> error) {

    enum Api {
        BLOCKING,
        ASYNC,
        REACTIVE,
        /** Each page is a statement of its own, with the paging state of the last. */
        PAGE_BY_PAGE
    }

    static SessionAnswer of(CqlSession session, DrawnStatement drawn, Api api, StringBuilder message) {
        try {
            Statement<?> statement = drawn.in(session);
            List<String> variables = statement instanceof BoundStatement bound
                    ? describe(bound.getPreparedStatement().getVariableDefinitions())
                    : List.of();
            List<Row> rows = new ArrayList<>();
            ColumnDefinitions columns;
            boolean applied;
            if (api == Api.BLOCKING) {
                ResultSet result = session.execute(statement);
                columns = result.getColumnDefinitions();
                applied = result.wasApplied();
                rows.addAll(result.all());
            } else if (api == Api.REACTIVE) {
                ReactiveResultSet result = session.executeReactive(statement);
                rows.addAll(all(result));
                columns = all(result.getColumnDefinitions()).get(0);
                applied = all(result.wasApplied()).get(0);
            } else {
                AsyncResultSet page =
                        session.executeAsync(statement).toCompletableFuture().join();
                columns = page.getColumnDefinitions();
                applied = page.wasApplied();
                for (page.currentPage().forEach(rows::add);
                        page.hasMorePages();
                        page.currentPage().forEach(rows::add)) {
                    page = (api == Api.ASYNC
                                    ? page.fetchNextPage()
                                    : session.executeAsync(statement.setPagingState(
                                            page.getExecutionInfo().getPagingState())))
                            .toCompletableFuture()
                            .join();
                }
            }
            Stream<List<String>> values = rows.stream().map(SessionAnswer::values);
            return new SessionAnswer(
                    variables,
                    describe(columns),
                    (drawn.ordered() ? values : values.sorted(Comparator.comparing(List::toString))).toList(),
                    applied,
                    null);
        } catch (DriverException | CompletionException e) {
            Throwable error = Futures.unwrap(e);
            message.append("\n").append(error);
            if (!(error instanceof DriverException)) {
                throw e;
            }
            return new SessionAnswer(List.of(), List.of(), List.of(), false, error.getClass());
        }
    }

    private static List<String> describe(ColumnDefinitions columns) {
        return Lists.lazily(
                IntStream.range(0, columns.size()).boxed().toList(),
                i -> columns.get(i).getName().asInternal() + " "
                        + columns.get(i).getType().asCql(true, true).replaceAll("test_\\w+\\.", ""));
    }

    /** The two tables are written at different moments, so write times and TTLs are compared roughly. */
    private static List<String> values(Row row) {
        return IntStream.range(0, row.size())
                .mapToObj(i -> {
                    String name = row.getColumnDefinitions().get(i).getName().asInternal();
                    if (row.isNull(i)) {
                        return "null";
                    } else if (name.startsWith("writetime(")) {
                        return "written";
                    }
                    return name.startsWith("ttl(")
                            ? "" + Math.round(row.getInt(i) / 1e5)
                            : row.codecRegistry().codecFor(row.getType(i)).format(row.getObject(i));
                })
                .toList();
    }

    private static <T> List<T> all(Publisher<T> publisher) {
        List<T> items = new ArrayList<>();
        CompletableFuture<List<T>> done = new CompletableFuture<>();
        publisher.subscribe(new Subscriber<T>() {
            @Override
            public void onSubscribe(Subscription subscription) {
                subscription.request(Long.MAX_VALUE);
            }

            @Override
            public void onNext(T item) {
                items.add(item);
            }

            @Override
            public void onError(Throwable error) {
                done.completeExceptionally(error);
            }

            @Override
            public void onComplete() {
                done.complete(items);
            }
        });
        return done.join();
    }
}
