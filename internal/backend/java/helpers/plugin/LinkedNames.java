package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.dom.*;

/** Finds the names that must match a declaration's, but are not references to it. */
final class LinkedNames {
  final List<Commands.Target> places = new ArrayList<>();

  /** For an accessor that a record declares, its component. */
  Declarations.Symbol component;

  /** The number of members that a static import of the declaration brings in. */
  long imported;

  private LinkedNames() {}

  /** The files are those that could use the target. */
  static LinkedNames of(Commands.Target target, List<String> files, IProgressMonitor monitor) throws CoreException {
    LinkedNames found = new LinkedNames();
    Trees.Bound bound = Trees.bind(target, monitor);
    if (bound.tree() == null) {
      return found;
    }
    Draft draft = new Draft(bound.tree(), Trees.unit(target.file()).getSource());
    IBinding binding = bound.binding();
    ITypeBinding owner = Keys.owner(binding);
    if (binding instanceof ITypeBinding type) {
      found.addConstructors(draft, type, files, monitor);
    } else if (owner != null && Keys.isStatic(binding)) {
      for (ITypeBinding type : Keys.lineage(owner)) {
        List<IBinding> members = new ArrayList<>(List.of(type.getDeclaredMethods()));
        members.addAll(List.of(type.getDeclaredFields()));
        found.imported += members.stream().filter(member -> Keys.isStatic(member) && member.getName().equals(binding.getName())).count();
      }
    } else if (owner != null && bound.tree().findDeclaringNode(owner) instanceof RecordDeclaration record) {
      if (binding instanceof IVariableBinding) {
        draft.eachName(record,
            name -> found.add(draft, name,
            name.getIdentifier().equals(binding.getName()) && followsComponent(record, name)));
      } else if (((IMethodBinding) binding).getParameterTypes().length == 0 && Keys.component(owner, binding) != binding) {
        found.component = Trees.symbol(Keys.component(owner, binding), bound.tree(), monitor);
      }
    }
    return found;
  }

  private void add(Draft draft, SimpleName name, boolean wanted) {
    if (wanted) {
      places.add(new Commands.Target("", draft.file, name.getStartPosition()));
    }
  }

  private void addConstructors(Draft draft, ITypeBinding type, List<String> files, IProgressMonitor monitor) {
    if (draft.tree.findDeclaringNode(type) instanceof AbstractTypeDeclaration declaration) {
      for (Object member : declaration.bodyDeclarations()) {
        if (member instanceof MethodDeclaration method) {
          add(draft, method.getName(), method.isConstructor());
        }
      }
    }
    String constructor = new Keys(draft.tree).of(type) + "#" + type.getName() + "(";
    Trees.usesIn(files, monitor)
        .forEach(
            (file, uses) -> {
              for (Uses.Use use : uses == null ? List.<Uses.Use>of() : uses.byName.getOrDefault(type.getName(), List.of())) {
                if (use.access().equals("doc") && use.keys().getFirst().startsWith(constructor)) {
                  places.add(new Commands.Target("", file, use.offset()));
                }
              }
            });
  }

  /** These are the accessor, the parameter of the canonical constructor, and their tags. */
  private static boolean followsComponent(RecordDeclaration record, SimpleName name) {
    if (name.getParent() instanceof TagElement tag && TagElement.TAG_PARAM.equals(tag.getTagName())) {
      ASTNode documented = Draft.around(tag, BodyDeclaration.class);
      return documented == record || documented instanceof MethodDeclaration method && isCanonical(record, method.resolveBinding());
    }
    return switch (name.resolveBinding()) {
      case IMethodBinding method ->
          method.getParameterTypes().length == 0
          && method.getDeclaringClass().getTypeDeclaration().isEqualTo(record.resolveBinding());
      case IVariableBinding variable -> variable.isParameter() && isCanonical(record, variable.getDeclaringMethod());
      case null, default -> false;
    };
  }

  private static boolean isCanonical(RecordDeclaration record, IMethodBinding method) {
    return method != null && method.isCanonicalConstructor() && method.getDeclaringClass().isEqualTo(record.resolveBinding());
  }
}
