package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.dom.*;

/** Removes declarations, with the imports that only they needed. */
final class Deletions {
  /** The emptied files would declare nothing. */
  record Result(List<Draft.Changes> changes, List<String> emptied) {}

  private static final Pattern TRAILING_COMMENT = Pattern.compile("[ \\t]*//.*");

  private Deletions() {}

  static Result plan(List<Commands.Target> targets, IProgressMonitor monitor) throws CoreException {
    Result result = new Result(new ArrayList<>(), new ArrayList<>());
    for (Map.Entry<String,
        List<Commands.Target>> inFile : targets.stream().collect(Collectors.groupingBy(Commands.Target::file)).entrySet()) {
      Draft draft = Draft.of(inFile.getKey(), monitor);
      List<ASTNode> gone = inFile.getValue().stream().map(target -> remove(draft, draft.at(target.offset()).getParent())).toList();
      if (gone.containsAll(draft.tree.types())) {
        result.emptied().add(draft.file);
      } else {
        draft.dropImportsOf(name -> gone.stream().anyMatch(node -> Draft.holds(node, name)), Set.of());
        result.changes().add(draft.changes());
      }
    }
    return result;
  }

  /** Returns the node to delete. */
  private static ASTNode remove(Draft draft, ASTNode declaration) {
    switch (declaration) {
      case EnumConstantDeclaration constant -> removeConstant(draft, constant);
      case BodyDeclaration member -> removeWhole(draft, member, Draft.end(member));
      case VariableDeclarationFragment variable when variable.getParent() instanceof FieldDeclaration field -> {
        return removeVariable(draft, variable, Draft.nodes(field.fragments()));
      }
      case VariableDeclarationFragment variable when variable.getParent() instanceof VariableDeclarationStatement statement -> {
        if (variable.getInitializer() != null && Effects.mayHave(variable.getInitializer())) {
          throw new Refusal("unsupported", "the value of " + variable.getName() + " may have side effects", "Use apply_fix to remove the " +
	"variable and keep the side effects.");
        }
        return removeVariable(draft, variable, Draft.nodes(statement.fragments()));
      }
      default -> throw new Refusal("unsupported", "the symbol has no standalone declaration", "Use change_signature to remove " +
	"a parameter, or edit_member for anything else.");
    }
    return declaration;
  }

  /** The comments directly above are deleted too, as is a trailing comment. */
  private static void removeWhole(Draft draft, ASTNode node, int end) {
    Matcher comment = TRAILING_COMMENT.matcher(draft.source).region(end, draft.source.length());
    draft.remove(draft.tree.getExtendedStartPosition(node), comment.lookingAt() ? comment.end() : end);
  }

  private static ASTNode removeVariable(Draft draft, ASTNode variable, List<ASTNode> all) {
    int index = all.indexOf(variable);
    if (all.size() == 1) {
      removeWhole(draft, variable.getParent(), Draft.end(variable.getParent()));
      return variable.getParent();
    } else if (index == 0) {
      draft.replace(variable.getStartPosition(), all.get(1).getStartPosition(), "");
    } else {
      draft.replace(Draft.end(all.get(index - 1)), Draft.end(variable), "");
    }
    return variable;
  }

  private static void removeConstant(Draft draft, EnumConstantDeclaration constant) {
    List<ASTNode> all = Draft.nodes(((EnumDeclaration) constant.getParent()).enumConstants());
    int end = Draft.end(constant);
    int next = draft.code.length() - draft.code.substring(end).stripLeading().length();
    if (draft.code.charAt(next) == ',') {
      removeWhole(draft, constant, next + 1);
      return;
    }
    if (all.size() == 1) {
      removeWhole(draft, constant, end);
      return;
    }
    // What ends the list takes the place of the comma before the constant.
    int comma = draft.code.indexOf(',', Draft.end(all.get(all.size() - 2)));
    boolean closes = draft.code.charAt(end) == ';';
    if (draft.source.substring(comma, constant.getStartPosition()).contains("\n")) {
      draft.replace(comma, comma + 1, closes ? ";" : "");
      removeWhole(draft, constant, closes ? end + 1 : end);
    } else {
      draft.replace(comma, end, "");
    }
  }
}
