package sextant.kotlin;

import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.kotlin.analysis.api.KaSession;
import org.jetbrains.kotlin.analysis.api.resolution.KaCallInfo;
import org.jetbrains.kotlin.analysis.api.resolution.KaCallInfoKt;
import org.jetbrains.kotlin.analysis.api.resolution.KaFunctionCall;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.psi.psiUtil.KtPsiUtilKt;

/** Takes apart parameter lists and calls, for a change of signature. */
final class Signatures {
  record Range(int start, int end) {
    static Range of(PsiElement element) {
      return element == null ? null : new Range(element.getTextRange().getStartOffset(), element.getTextRange().getEndOffset());
    }
  }

  /** The value has a spread operator, but no name. The parameter is an index, or -1. */
  record Argument(Range value, int parameter, boolean named, boolean trailing, boolean inert) {}

  /** The list is what follows the name and its type arguments: the parentheses and a trailing lambda. */
  record Call(Range list, List<Argument> arguments) {}

  record Parameter(String name, int offset, Range whole, Range type, boolean optional, boolean vararg) {}

  record Header(Range list, List<Parameter> parameters, Range result, boolean extension) {}

  private Signatures() {}

  static Header declaredAt(KtFile file, int offset) {
    KtFunction function = (KtFunction) Declaration.at(file, offset);
    List<Parameter> parameters = new ArrayList<>();
    for (KtParameter parameter : function.getValueParameters()) {
      parameters.add(new Parameter(parameter.getName(), Declaration.nameOffset(parameter), Range.of(parameter),
          Range.of(parameter.getTypeReference()), parameter.hasDefaultValue(), parameter.isVarArg()));
    }
    return new Header(Range.of(function.getValueParameterList()), parameters, Range.of(function.getTypeReference()),
        function.getReceiverTypeReference() != null);
  }

  /** Returns null unless the name is that of a call that compiles. */
  static Call callOf(KaSession session, KtSimpleNameExpression name) {
    KtCallElement call = PsiTreeUtil.getParentOfType(name, KtCallElement.class);
    if (call == null || KtPsiUtilKt.getCallNameExpression(call) != name) {
      return null;
    }
    KaCallInfo resolved = session.resolveToCall(call);
    KaFunctionCall<?> bound = resolved == null ? null : KaCallInfoKt.successfulFunctionCallOrNull(resolved);
    if (bound == null) {
      return null;
    }
    List<?> parameters = bound.getSignature().getValueParameters().stream().map(it -> it.getName()).toList();
    List<Argument> arguments = new ArrayList<>();
    for (ValueArgument argument : call.getValueArguments()) {
      KtExpression value = argument.getArgumentExpression();
      var parameter = bound.getValueArgumentMapping().get(value);
      if (parameter == null) {
        parameter = bound.getValueArgumentMapping().get(KtPsiUtil.deparenthesize(value));
      }
      int start = (argument.getSpreadElement() != null ? argument.getSpreadElement() : value).getTextRange().getStartOffset();
      arguments.add(new Argument(
          new Range(start, value.getTextRange().getEndOffset()), parameter == null ? -1 : parameters.indexOf(parameter.getName()),
          argument.isNamed(), argument instanceof KtLambdaArgument, isInert(value)));
    }
    PsiElement head = call.getTypeArgumentList() != null ? call.getTypeArgumentList() : call.getCalleeExpression();
    boolean hasList = call.getValueArgumentList() != null;
    int start = hasList ? call.getValueArgumentList().getTextRange().getStartOffset() : head.getTextRange().getEndOffset();
    return new Call(new Range(start, call.getTextRange().getEndOffset()), arguments);
  }

  /** Reports whether evaluating an expression calls no function and assigns nothing. */
  private static boolean isInert(PsiElement expression) {
    if (expression instanceof KtLambdaExpression) {
      return true;
    }
    if (expression instanceof KtCallExpression || expression instanceof KtUnaryExpression unary
        && KtTokens.INCREMENT_AND_DECREMENT.contains(unary.getOperationToken())) {
      return false;
    }
    return Arrays.stream(expression.getChildren()).allMatch(Signatures::isInert);
  }
}
