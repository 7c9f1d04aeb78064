package io.dateline.internal.bind;

import com.datastax.oss.driver.api.core.type.CustomType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.InvalidRequestException;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.cql.Span;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compiles the terms of one statement. What has no marker and no function is serialized once, here. */
public final class Terms {
    private static final ByteBuffer NO_ARGUMENT = ByteBuffer.allocate(0);

    private final String text;
    private final Scalars scalars;
    private boolean generates;

    public Terms(String text, Scalars scalars) {
        this.text = text;
        this.scalars = scalars;
    }

    /**
     * Gives a term the type of its receiver.
     *
     * @param receiver what the value is for, for messages
     * @throws UnroutableException if the client cannot work the term out
     * @throws InvalidRequestException if it is not of the type, as the operand may later
     */
    public Operand compile(Expression term, DataType type, String receiver) {
        Operand operand = checked(type, receiver, () -> compile(term, type));
        if (term.all().anyMatch(part -> part instanceof Expression.Marker || part instanceof Expression.Call)) {
            return markers -> checked(type, receiver, () -> WellFormed.check(type, operand.value(markers)));
        }
        ByteBuffer constant = checked(type, receiver, () -> operand.value(List.of()));
        return markers -> constant;
    }

    /** The type of what a column of this type is compared with. */
    public static DataType operandType(DataType type, Cql.Comparison comparison) {
        List<DataType> parts = CqlValues.isCollection(type) ? CqlValues.partTypes(type) : List.of(type);
        return switch (comparison) {
            case CONTAINS -> parts.get(parts.size() - 1);
            case CONTAINS_KEY -> parts.get(0);
            default -> type;
        };
    }

    /** Whether some term so far has a new value each time, so that a store would not get the one that the client does. */
    boolean generates() {
        return generates;
    }

    /** An expression as the statement has it. */
    String textOf(Expression expression) {
        return expression.span().in(text);
    }

    JsonValues json() {
        return new JsonValues(scalars);
    }

    /** The cause is left out, because it may quote the value. */
    static <T extends @Nullable Object> T checked(DataType type, String receiver, Supplier<T> conversion) {
        try {
            return conversion.get();
        } catch (IllegalArgumentException
                | IndexOutOfBoundsException
                | IllegalStateException
                | UnsupportedOperationException
                | DateTimeException
                | ArithmeticException e) {
            throw new InvalidRequestException(
                    "The value given for %s is not of type %s.".formatted(receiver, type.asCql(false, true)));
        }
    }

    private Operand compile(Expression term, DataType type) {
        if (term instanceof Expression.Marker marker) {
            return markers -> markers.get(marker.index());
        } else if (term instanceof Expression.Null) {
            return markers -> null;
        } else if (term instanceof Expression.Constant constant) {
            ByteBuffer value = scalars.constant(constant, type);
            return markers -> value;
        } else if (term instanceof Expression.Hint hint) {
            return compile(hint.value(), type);
        } else if (term instanceof Expression.Call call) {
            return call(call, type);
        } else if (term instanceof Expression.Entries entries) {
            return entries(entries.parts(), type);
        } else if (term instanceof Expression.Items items) {
            return items(items, type);
        }
        throw new IllegalArgumentException();
    }

    private Operand items(Expression.Items items, DataType type) {
        boolean suits = switch (items.bracket()) {
            case '[' -> type instanceof ListType;
            case '(' -> type instanceof TupleType;
            default ->
                type instanceof SetType
                        || (type instanceof MapType && items.parts().isEmpty());
        };
        if (suits) {
            return composite(items.parts(), type);
        } else if (items.bracket() == '(' && items.parts().size() == 1) {
            return compile(items.parts().get(0), type);
        } else if (!(type instanceof CustomType)) {
            throw new IllegalArgumentException();
        } else if (!items.parts().stream().allMatch(Expression.Constant.class::isInstance)) {
            throw new UnroutableException(
                    "A vector with anything but constants in it", "Pass the whole vector as one parameter.");
        }
        ByteBuffer vector = scalars.parse(items.span().in(text), type);
        return markers -> vector;
    }

    private Operand entries(List<Expression> parts, DataType type) {
        if (type instanceof MapType) {
            return composite(parts, type);
        }
        if (!(type instanceof UserDefinedType udt)) {
            throw new IllegalArgumentException();
        }
        List<Expression> fields =
                new ArrayList<>(Collections.nCopies(udt.getFieldTypes().size(), new Expression.Null(new Span(0, 0))));
        for (List<Expression> entry : Lists.chunks(parts, 2)) {
            if (!(entry.get(0) instanceof Expression.Column name)) {
                throw new IllegalArgumentException();
            }
            fields.set(Composites.field(udt, name.name()), entry.get(1));
        }
        return composite(fields, type);
    }

    private Operand composite(List<Expression> parts, DataType type) {
        List<DataType> types = CqlValues.partTypes(type);
        List<Operand> operands = new ArrayList<>();
        parts.forEach(part -> operands.add(compile(part, types.get(operands.size() % types.size()))));
        return markers -> {
            List<@Nullable ByteBuffer> values = new ArrayList<>(operands.size());
            operands.forEach(operand -> values.add(operand.value(markers)));
            return Composites.of(type, values);
        };
    }

    private Operand call(Expression.Call call, DataType type) {
        String name = Functions.nameOf(call);
        List<Expression> parts = call.parts();
        if (name.equals("fromjson") && parts.size() == 1) {
            JsonValues json = json();
            return applied(
                    compile(parts.get(0), DataTypes.TEXT),
                    document -> json.value(JsonValues.read(CqlValues.text(document)), type));
        }
        if (name.matches("[+-]")
                && parts.size() == 2
                && (type.equals(DataTypes.TIMESTAMP) || type.equals(DataTypes.DATE))) {
            Operand time = compile(parts.get(0), type);
            Operand duration = compile(parts.get(1), DataTypes.DURATION);
            return markers -> applied(
                            time,
                            from -> applied(duration, by -> Functions.shift(type, from, by, name.equals("-")))
                                    .value(markers))
                    .value(markers);
        }
        Functions.Native function = Functions.find(call);
        if (function == null) {
            throw new UnroutableException(
                    Character.isLetter(call.name().charAt(0))
                            ? "The function " + call.name() + "() in a value"
                            : "Arithmetic in a value",
                    "Work the value out in the application, and pass it as a parameter.");
        }
        DataType takes = function.takes();
        generates |= takes == null;
        return applied(
                takes == null ? markers -> NO_ARGUMENT : compile(parts.get(0), takes),
                argument -> function.apply().apply(argument));
    }

    private static Operand applied(Operand argument, Function<ByteBuffer, @Nullable ByteBuffer> function) {
        return markers -> {
            ByteBuffer value = argument.value(markers);
            if (StoreClient.isUnset(value)) {
                throw new IllegalArgumentException();
            }
            return value == null ? null : function.apply(value);
        };
    }
}
