package sextant.plugin;

import java.util.Set;
import java.util.function.Predicate;
import org.eclipse.jdt.core.dom.*;

/** Tells the expressions that only compute from those that may do more. */
final class Effects {
  private static final Set<String> VALUES =
      Set.of("java.lang.String", "java.lang.Math", "java.lang.Integer", "java.lang.Long",
          "java.lang.Double", "java.lang.Boolean", "java.util.Optional");

  private Effects() {}

  static boolean mayHave(ASTNode expression) {
    return any(expression, node -> isAssignment(node) || isUnknownCall(node));
  }

  static boolean assigns(ASTNode expression) {
    return any(expression, Effects::isAssignment);
  }

  /** Reports whether a call that runs earlier could change the value. */
  static boolean readsField(ASTNode expression) {
    return any(
        expression,
        node -> node instanceof ArrayAccess
            || node instanceof SimpleName name && name.resolveBinding() instanceof IVariableBinding variable
            && variable.isField() && !Modifier.isFinal(variable.getModifiers()));
  }

  private static boolean isAssignment(ASTNode node) {
    return node instanceof Assignment || node instanceof PostfixExpression
        || node instanceof PrefixExpression step && step.getOperator().toString().length() == 2;
  }

  private static boolean isUnknownCall(ASTNode node) {
    return switch (node) {
      case MethodInvocation call -> {
        IMethodBinding method = call.resolveMethodBinding();
        String owner = method == null ? "" : method.getDeclaringClass().getErasure().getQualifiedName();
        yield !VALUES.contains(owner) && !(owner.startsWith("java.") && Keys.isStatic(method) && method.getName().equals("of"));
      }
      case ClassInstanceCreation creation ->
          creation.resolveTypeBinding() == null
          || !creation.resolveTypeBinding().getErasure().getQualifiedName().matches("java\\.(lang|util)\\.\\w+");
      default -> node instanceof SuperMethodInvocation;
    };
  }

  private static boolean any(ASTNode expression, Predicate<ASTNode> test) {
    boolean[] found = {false};
    expression.accept(
        new ASTVisitor() {
          @Override
          public boolean preVisit2(ASTNode node) {
            found[0] |= test.test(node);
            return !(node instanceof LambdaExpression || node instanceof AnonymousClassDeclaration);
          }
        });
    return found[0];
  }
}
