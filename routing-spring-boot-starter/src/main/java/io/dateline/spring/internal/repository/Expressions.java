package io.dateline.spring.internal.repository;

import static io.dateline.spring.internal.mapping.ConversionErrors.converting;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.data.repository.query.Parameter;
import org.springframework.data.repository.query.Parameters;
import org.springframework.data.spel.EvaluationContextProvider;
import org.springframework.data.spel.ExpressionDependencies;
import org.springframework.data.spel.ExtensionAwareEvaluationContextProvider;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.StringUtils;

/** Evaluates the expressions and properties in a {@code @Query}. Spring Data's own classes for that differ between its versions. */
final class Expressions {
    private final Environment environment;
    private final EvaluationContextProvider contexts;

    Expressions(ApplicationContext context) {
        environment = context.getEnvironment();
        contexts = new ExtensionAwareEvaluationContextProvider(context);
    }

    /** Takes {@code #{expression}} or {@code ${property}}, and gives its value for the arguments of a call. */
    Function<Object[], @Nullable Object> compile(String text, Parameters<?, ?> parameters) {
        String purpose = "the expression " + text;
        if (text.startsWith("$")) {
            return arguments -> converting(purpose, () -> environment.resolveRequiredPlaceholders(text));
        }
        Expression expression = new SpelExpressionParser().parseExpression(text.substring(2, text.length() - 1));
        ExpressionDependencies needed = ExpressionDependencies.discover(expression);
        return arguments -> converting(purpose, () -> {
            EvaluationContext context = contexts.getEvaluationContext(arguments, needed);
            for (Parameter parameter : parameters) {
                Object argument = arguments[parameter.getIndex()];
                if (parameter.isSpecialParameter()) {
                    context.setVariable(
                            StringUtils.uncapitalize(parameter.getType().getSimpleName()), argument);
                } else {
                    parameter.getName().ifPresent(name -> context.setVariable(name, argument));
                }
            }
            return expression.getValue(context);
        });
    }
}
