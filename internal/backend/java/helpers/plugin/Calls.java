package sextant.plugin;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.eclipse.jdt.core.dom.*;

/** Gives the calls and the doc links in one file the new parameters of their method. */
final class Calls {
  private final ChangeSignature change;
  private final NewSignature signature;
  private final Draft draft;

  Calls(ChangeSignature change) {
    this.change = change;
    this.signature = change.signature;
    this.draft = change.draft;
  }

  /** Each use is the node at the place of a reference. A call among the arguments of another comes first. */
  void change(List<ASTNode> uses) {
    uses.stream().map(Calls::userOf).distinct().sorted(Comparator.comparingInt(ASTNode::getLength)).forEach(this::change);
  }

  private static ASTNode userOf(ASTNode node) {
    while (node instanceof Name || node instanceof Type) {
      node = node.getParent();
    }
    return node;
  }

  private void change(ASTNode user) {
    if (user instanceof MethodRef link) {
      relink(link);
    } else if (!signature.keepsPlaces()) {
      switch (user) {
        case MethodInvocation call -> pass(call, call.arguments(), call.getName(), call.resolveMethodBinding());
        case SuperMethodInvocation call -> pass(call, call.arguments(), call.getName(), call.resolveMethodBinding());
        case ClassInstanceCreation call -> pass(call, call.arguments(), call.getType(), call.resolveConstructorBinding());
        case ConstructorInvocation call -> pass(call, call.arguments(), null, call.resolveConstructorBinding());
        case SuperConstructorInvocation call -> pass(call, call.arguments(), null, call.resolveConstructorBinding());
        case EnumConstantDeclaration constant -> pass(constant);
        case MethodDeclaration constructor -> callSuper(constructor);
        case AbstractTypeDeclaration type when !arguments(type, List.of(), null).isEmpty() ->
            change.object(type.getName(), "the class has no constructor that could pass the new arguments");
        case MethodReference reference -> change.object(reference, "a method reference cannot pass different arguments; " +
	"convert it to a lambda first");
        default -> {} // An import, or a link with no parameters.
      }
    }
  }

  /** The arguments follow the name, or else end the call. */
  private void pass(ASTNode call, List<?> arguments, ASTNode name, IMethodBinding method) {
    int opening = name == null ? draft.code.lastIndexOf('(', Draft.end(call) - 1) : draft.code.indexOf('(', Draft.end(name));
    List<ASTNode> present = Draft.nodes(arguments);
    if (present.size() == signature.names.size() || signature.varargs && present.size() >= signature.names.size() - 1) {
      new Items(change, present, opening).write(arguments(call, present, method));
    } else {
      change.object(call, "the call does not match the current parameters");
    }
  }

  private void pass(EnumConstantDeclaration constant) {
    int end = Draft.end(constant.getName());
    if (draft.code.substring(end, Draft.end(constant)).stripLeading().startsWith("(")) {
      pass(constant, constant.arguments(), constant.getName(), constant.resolveConstructorBinding());
    } else if (arguments(constant, List.of(), constant.resolveConstructorBinding()) instanceof List<String> items && !items.isEmpty()) {
      draft.replace(end, end, "(" + String.join(", ", items) + ")");
    }
  }

  /** Makes a constructor's implicit super() call explicit. */
  private void callSuper(MethodDeclaration constructor) {
    List<String> items = arguments(constructor.getBody(), List.of(), null);
    if (items.isEmpty()) {
      return;
    }
    int inside = constructor.getBody().getStartPosition() + 1;
    String rest = draft.source.substring(inside, Draft.end(constructor));
    String space = rest.substring(0, rest.length() - rest.stripLeading().length());
    String call = "super(" + String.join(", ", items) + ");";
    if (!space.contains("\n")) {
      draft.replace(inside, inside, " " + call + (space.isEmpty() ? " " : ""));
    } else {
      String indent = space.substring(space.lastIndexOf('\n') + 1);
      draft.replace(inside, inside, "\n" + indent + (rest.strip().equals("}") ? indent : "") + call);
    }
  }

  private List<String> arguments(ASTNode call, List<ASTNode> present, IMethodBinding method) {
    List<List<ASTNode>> groups = new ArrayList<>();
    for (int i = 0; i < signature.names.size(); i++) {
      groups.add(present.subList(i, signature.varargs && i == signature.names.size() - 1 ? present.size() : i + 1));
    }
    checkEffects(groups);
    List<String> items = new ArrayList<>();
    for (NewSignature.Parameter next : signature.parameters) {
      if (next.from() >= 0) {
        List<ASTNode> group = groups.get(next.from());
        List<String> texts = group.stream().map(argument -> Items.text(draft, argument)).toList();
        if (signature.varargs && next.from() == groups.size() - 1 && !next.varargs()
            && next.type().text.endsWith("]") && !isArray(group, method)) {
          texts = List.of("new " + change.spelled(next.type().erased(), call) + " {" + String.join(", ", texts) + "}");
        }
        items.addAll(texts);
      } else if (passesOn(call)) {
        items.add(next.name());
      } else if (next.value() != null) {
        items.add(change.spelled(next.value(), call));
      } else if (!next.varargs()) {
        throw new Refusal("invalid_argument", "the callers need a value for the new parameter " + next.name(),
            "Write it as `" + next.type().text + " " + next.name() + " = value`.");
      }
    }
    return items;
  }

  /** Reports whether the arguments for a variable arity are its array already. */
  private static boolean isArray(List<ASTNode> group, IMethodBinding method) {
    ITypeBinding type = group.size() == 1 ? ((Expression) group.getFirst()).resolveTypeBinding() : null;
    return type != null && method != null && type.isAssignmentCompatible(method.getParameterTypes()[method.getParameterTypes().length - 1]);
  }

  /** A call of super, a recursion and a delegation hand on what they were given. */
  private boolean passesOn(ASTNode call) {
    return change.declarations.stream().anyMatch(function -> Draft.holds(function, call));
  }

  private void checkEffects(List<List<ASTNode>> groups) {
    for (int from = 0; from < groups.size(); from++) {
      int to = signature.indexOf(from);
      for (ASTNode argument : groups.get(from)) {
        if (to < 0) {
          change.dropped.add(argument);
          if (Effects.mayHave(argument)) {
            change.object(argument, "an argument that may have side effects would be dropped");
          }
          continue;
        }
        for (int earlier = 0; earlier < from; earlier++) {
          if (signature.indexOf(earlier) > to
              && groups.get(earlier).stream().anyMatch(other -> disturbs(other, argument) || disturbs(argument, other))) {
            change.object(argument, "arguments that may have side effects would be evaluated in a different order");
            return;
          }
        }
      }
    }
  }

  private static boolean disturbs(ASTNode one, ASTNode other) {
    return Effects.mayHave(one) && (Effects.mayHave(other) || Effects.readsField(other))
        || Effects.assigns(one) && ((Expression) other).resolveConstantExpressionValue() == null;
  }

  private void relink(MethodRef link) {
    List<ASTNode> present = Draft.nodes(link.parameters());
    if (present.size() != signature.names.size()) {
      return;
    }
    List<String> items = new ArrayList<>();
    List<ASTNode> kept = new ArrayList<>();
    for (NewSignature.Parameter next : signature.parameters) {
      if (next.type() == null) {
        kept.add(present.get(next.from()));
      }
      items.add(next.type() == null ? draft.text(kept.getLast()) : change.spelled(next.type().erased(), link));
    }
    if (!kept.equals(present) || items.size() != present.size()) {
      present.stream().filter(parameter -> !kept.contains(parameter)).forEach(change.dropped::add);
      draft.replace(draft.source.indexOf('(', Draft.end(link.getName())), Draft.end(link), "(" + String.join(", ", items) + ")");
    }
  }
}
