package sextant.plugin;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.dom.*;

/**
 * Changes a signature in one file. Eclipse's refactoring finds its calls with the model's search, and ignores lambdas
 * and the order in which arguments run.
 */
final class ChangeSignature {
  /** The first declaration is the target. The edits are those of a new name. */
  record Change(
      List<Commands.Target> declarations,
      List<Commands.Target> uses,
      List<Commands.Target> lambdas,
      Map<String, List<Draft.Edit>> edits,
      List<NewSignature.Asked> parameters,
      String returnType,
      boolean force) {}

  final NewSignature signature;
  final Draft draft;

  /** The nodes to delete. */
  final List<ASTNode> dropped = new ArrayList<>();

  /** The methods and lambdas of the file that get the new parameters. */
  final List<ASTNode> declarations = new ArrayList<>();

  private final List<Refusal.Place> objections;
  private final Set<String> newWords = new HashSet<>();

  /** The uses of the removed parameters. */
  private final List<SimpleName> orphans = new ArrayList<>();

  private ChangeSignature(NewSignature signature, Draft draft, List<Refusal.Place> objections) {
    this.signature = signature;
    this.draft = draft;
    this.objections = objections;
  }

  static List<Draft.Changes> plan(Change change, IProgressMonitor monitor) throws CoreException {
    Commands.Target target = change.declarations().getFirst();
    NewSignature signature = new NewSignature(Draft.of(target.file(), monitor), target.offset(), change.parameters(), change.returnType());
    List<String> files = Stream.of(change.declarations(), change.uses(), change.lambdas())
        .flatMap(List::stream).map(Commands.Target::file).distinct().toList();
    List<Draft.Changes> changes = new ArrayList<>();
    List<Refusal.Place> objections = new ArrayList<>();
    Trees.parseEach(files, monitor,
        (tree, source) -> changes.add(new ChangeSignature(signature, new Draft(tree, source), objections).run(change)));
    if (!objections.isEmpty() && !change.force()) {
      objections.sort(Comparator.comparing(Refusal.Place::file).thenComparingInt(Refusal.Place::offset));
      throw new Refusal(objections);
    }
    return changes;
  }

  private List<ASTNode> here(List<Commands.Target> places) {
    return places.stream().filter(place -> place.file().equals(draft.file)).map(place -> draft.at(place.offset())).toList();
  }

  private Draft.Changes run(Change change) {
    draft.edits.addAll(change.edits().getOrDefault(draft.file, List.of()));
    for (ASTNode name : here(change.declarations())) {
      if (name.getParent() instanceof MethodDeclaration method) {
        declare(method);
      } else {
        object(name, "a record's component implements the method");
      }
    }
    for (ASTNode start : signature.keepsPlaces() ? List.<ASTNode>of() : here(change.lambdas())) {
      if (start instanceof LambdaExpression || start.getParent() instanceof VariableDeclaration) {
        declare(Draft.around(start, LambdaExpression.class));
      } else {
        object(start, "a method reference implements the method; convert it to a lambda first");
      }
    }
    if (signature.parameters != null) {
      new Calls(this).change(here(change.uses()));
    }
    orphans.stream().filter(name -> !isDropped(name)).forEach(name -> object(name, "the body still uses the parameter " + name));
    draft.dropImportsOf(this::isDropped, newWords);
    return draft.changes();
  }

  private boolean isDropped(ASTNode node) {
    return dropped.stream().anyMatch(outer -> Draft.holds(outer, node));
  }

  void object(ASTNode node, String message) {
    objections.add(new Refusal.Place(draft.file, node.getStartPosition(), message));
  }

  String spelled(Snippet snippet, ASTNode at) {
    ITypeBinding type = at instanceof LambdaExpression lambda ? lambda.resolveTypeBinding() : TypeNames.typeOf(at.getParent());
    return snippet.spelledAt(draft, at, Snippet.typeArguments(type, signature.owner), newWords);
  }

  private void declare(MethodDeclaration method) {
    if (signature.returnType != null && !isCovariant(method)) {
      dropped.add(method.getReturnType2());
      draft.replace(method.getReturnType2(), spelled(signature.returnType, method));
      if (signature.returnType.text.equals("void")) {
        tags(method, TagElement.TAG_RETURN).forEach(this::removeTag);
      }
    }
    if (signature.parameters != null) {
      List<ASTNode> own = Draft.nodes(method.parameters());
      List<String> items = parameters(method, own, method.getBody());
      retag(method, own);
      new Items(this, own, draft.code.indexOf('(', Draft.end(method.getName()))).write(items);
    }
  }

  /** An override keeps a return type that is narrower than the new one. */
  private boolean isCovariant(MethodDeclaration method) {
    IMethodBinding binding = method.resolveBinding();
    return binding != null
        && Keys.overridden(binding).stream()
            .anyMatch(above ->
            above.getDeclaringClass().getErasure().getQualifiedName().equals(signature.owner)
            && !above.getReturnType().isEqualTo(binding.getReturnType()))
        && Keys.lineage(binding.getReturnType()).stream().anyMatch(type -> type.getName().equals(signature.returnType.text));
  }

  private void declare(LambdaExpression lambda) {
    List<ASTNode> own = Draft.nodes(lambda.parameters());
    List<String> items = parameters(lambda, own, lambda.getBody());
    if (lambda.hasParentheses()) {
      new Items(this, own, lambda.getStartPosition()).write(items);
    } else {
      draft.replace(own.getFirst(), items.size() == 1 ? items.getFirst() : "(" + String.join(", ", items) + ")");
    }
  }

  /** Returns the new list of a method or a lambda. One that has its own name for a parameter keeps it. */
  private List<String> parameters(ASTNode function, List<ASTNode> own, ASTNode body) {
    declarations.add(function);
    boolean typed = function instanceof MethodDeclaration || !own.isEmpty() && own.getFirst() instanceof SingleVariableDeclaration;
    Map<IBinding, String> renamed = new HashMap<>();
    Set<String> fresh = new HashSet<>();
    for (NewSignature.Parameter next : signature.parameters) {
      SimpleName name = next.from() < 0 ? null : ((VariableDeclaration) own.get(next.from())).getName();
      if (name == null) {
        fresh.add(next.name());
      } else if (function instanceof MethodDeclaration && name.getIdentifier().equals(signature.names.get(next.from()))
          && !name.getIdentifier().equals(next.name())) {
        fresh.add(next.name());
        renamed.put(name.resolveBinding(), next.name());
      }
    }
    Set<IBinding> removed = new HashSet<>();
    for (int i = 0; i < own.size(); i++) {
      if (signature.indexOf(i) < 0) {
        dropped.add(own.get(i));
        removed.add(((VariableDeclaration) own.get(i)).resolveBinding());
      }
    }
    draft.eachName(
        function,
        name -> {
          IBinding binding = name.resolveBinding();
          boolean inBody = body != null && Draft.holds(body, name);
          if (renamed.containsKey(binding)) {
            draft.replace(name, renamed.get(binding));
            if (inBody && isShadowed(name, function, renamed.get(binding))) {
              object(name, "the name " + renamed.get(binding) + " is already used in the body");
            }
          } else if (inBody && removed.contains(binding)) {
            orphans.add(name);
          } else if (inBody && fresh.contains(name.getIdentifier()) && binding instanceof IVariableBinding && Draft.isUnqualified(name)) {
            object(name, "the name " + name + " is already used in the body");
          }
        });
    List<String> items = new ArrayList<>();
    for (NewSignature.Parameter next : signature.parameters) {
      if (next.from() >= 0) {
        items.add(continued(function, own.get(next.from()), next));
      } else {
        items.add(typed
            ? (next.modifiers() == null ? "" : spelled(next.modifiers(), function))
            + spelled(next.type(), function) + " " + next.name() : next.name());
      }
    }
    return items;
  }

  /** Reports whether a class within a function has a field that would hide a parameter. */
  private static boolean isShadowed(ASTNode use, ASTNode function, String name) {
    for (ASTNode node = use; node != function; node = node.getParent()) {
      if (TypeNames.typeOf(node) instanceof ITypeBinding inner
          && Keys.lineage(inner).stream().flatMap(type -> Stream.of(type.getDeclaredFields()))
              .anyMatch(field -> field.getName().equals(name))) {
        return true;
      }
    }
    return false;
  }

  private String continued(ASTNode function, ASTNode own, NewSignature.Parameter next) {
    if (own instanceof SingleVariableDeclaration parameter) {
      int typeStart = parameter.getType().getStartPosition();
      if (next.type() != null) {
        dropped.add(parameter.getType());
        draft.replace(typeStart, NewSignature.typeEnd(draft.code, parameter), spelled(next.type(), function));
        Draft.nodes(parameter.extraDimensions()).forEach(brackets -> draft.replace(brackets, ""));
      }
      if (next.modifiers() != null) {
        dropped.addAll(Draft.nodes(parameter.modifiers()));
        draft.replace(parameter.getStartPosition(), typeStart, spelled(next.modifiers(), function));
      }
    }
    return Items.text(draft, own);
  }

  private static List<TagElement> tags(MethodDeclaration method, String name) {
    List<?> all = method.getJavadoc() == null ? List.of() : method.getJavadoc().tags();
    return all.stream().map(TagElement.class::cast).filter(tag -> name.equals(tag.getTagName())).toList();
  }

  /** The tags of the parameters follow their order. A new parameter gets none, as there is nothing to say in it. */
  private void retag(MethodDeclaration method, List<ASTNode> own) {
    List<String> names = own.stream().map(parameter -> ((VariableDeclaration) parameter).getName().getIdentifier()).toList();
    Map<TagElement, Integer> order = new HashMap<>();
    List<TagElement> kept = new ArrayList<>();
    for (TagElement tag : tags(method, TagElement.TAG_PARAM)) {
      int from = !tag.fragments().isEmpty() && tag.fragments().getFirst() instanceof SimpleName name
          ? names.indexOf(name.getIdentifier()) : -1;
      if (from >= 0 && signature.indexOf(from) < 0) {
        removeTag(tag);
      } else if (from >= 0) {
        order.put(tag, signature.indexOf(from));
        kept.add(tag);
      }
    }
    List<String> texts = kept.stream().sorted(Comparator.comparing(order::get))
        .map(tag -> draft.edited(tag.getStartPosition(), Draft.end(tag))).toList();
    boolean inOrder = kept.equals(kept.stream().sorted(Comparator.comparing(order::get)).toList());
    for (int i = 0; !inOrder && i < kept.size(); i++) {
      draft.replace(kept.get(i), texts.get(i));
    }
  }

  private void removeTag(TagElement tag) {
    dropped.add(tag);
    int lineStart = draft.source.lastIndexOf('\n', tag.getStartPosition()) + 1;
    int lineEnd = draft.source.indexOf('\n', Draft.end(tag)) + 1;
    boolean alone = lineEnd > 0 && draft.source.substring(lineStart, tag.getStartPosition()).matches("\\s*(\\*|///)?\\s*")
        && draft.source.substring(Draft.end(tag), lineEnd).isBlank();
    draft.replace(alone ? lineStart : tag.getStartPosition(), alone ? lineEnd : Draft.end(tag), "");
  }
}
