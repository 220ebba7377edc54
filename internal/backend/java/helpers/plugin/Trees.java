package sextant.plugin;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.IMethod;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.dom.*;

/**
 * Answers from syntax trees with the compiler's bindings. The model's own search and selection go
 * by names: they miss or confuse what is declared in bodies, method references and close overloads.
 */
final class Trees {
  /** Bounds the memory of one run of the compiler. */
  private static final int FILES_AT_ONCE = 200;

  /** Any change can rebind any name, so it replaces the whole map. */
  private static volatile Map<String, Uses> uses = new ConcurrentHashMap<>();

  /** The tree of the latest selection, since a search for callees selects many names of one file. */
  private static volatile Selected selected = new Selected();

  /** A tree resolves its bindings lazily, so whoever uses it holds this object's lock. */
  private static final class Selected {
    String file;
    SoftReference<CompilationUnit> tree;
  }

  /** A declaration with the tree that it came from, which is null for a library's. */
  record Bound(IBinding binding, CompilationUnit tree) {}

  private Trees() {}

  static void forget() {
    uses = new ConcurrentHashMap<>();
    selected = new Selected();
    NameSearch.forget();
  }

  /** Returns the uses in the files that have been compiled whole since the last change. A caller may add to them. */
  static Map<String, Uses> knownUses() {
    return uses;
  }

  static ASTParser parser(IJavaProject project) {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    parser.setProject(project);
    parser.setResolveBindings(true);
    parser.setBindingsRecovery(true);
    parser.setStatementsRecovery(true);
    return parser;
  }

  static ICompilationUnit unit(String file) {
    return JavaCore.createCompilationUnitFrom(Projects.file(file));
  }

  static CompilationUnit parse(String file, IProgressMonitor monitor) {
    ASTParser parser = parser(unit(file).getJavaProject());
    parser.setSource(unit(file));
    return (CompilationUnit) parser.createAST(monitor);
  }

  /** Groups files by project. Beside a module descriptor, the names in other files do not resolve. */
  static Collection<List<ICompilationUnit>> compiledTogether(List<String> files) {
    return files.stream()
        .map(Trees::unit)
        .collect(Collectors.groupingBy(unit -> List.of(unit.getJavaProject(), unit.getElementName().equals("module-info.java"))))
        .values();
  }

  /** Hands over the tree and the source of each file. A tree is of use during that call only. */
  static void parseEach(List<String> files, IProgressMonitor monitor, BiConsumer<CompilationUnit, String> action) {
    parseEach(files, true, monitor, action);
  }

  static void parseEach(List<String> files, boolean withBodies, IProgressMonitor monitor, BiConsumer<CompilationUnit, String> action) {
    // The compiler would wrap what is thrown through it.
    List<Refusal> refusals = new ArrayList<>();
    ASTRequestor hand =
        new ASTRequestor() {
          @Override
          public void acceptAST(ICompilationUnit unit, CompilationUnit tree) {
            try {
              action.accept(tree, unit.getSource());
            } catch (Refusal refusal) {
              refusals.add(refusal);
            } catch (JavaModelException gone) {
              // Sextant notices a file that is missing from the reply.
            }
          }
        };
    for (List<ICompilationUnit> units : compiledTogether(files)) {
      for (int from = 0; from < units.size(); from += FILES_AT_ONCE) {
        List<ICompilationUnit> batch = units.subList(from, Math.min(from + FILES_AT_ONCE, units.size()));
        ASTParser parser = parser(batch.getFirst().getJavaProject());
        parser.setIgnoreMethodBodies(!withBodies);
        parser.createASTs(batch.toArray(ICompilationUnit[]::new), new String[0], hand, monitor);
        Declarations.checkCancelled(monitor);
      }
    }
    if (!refusals.isEmpty()) {
      throw refusals.getFirst();
    }
  }

  /** Returns the uses in each of the files. */
  static Map<String, Uses> usesIn(List<String> files, IProgressMonitor monitor) {
    Map<String, Uses> known = uses;
    List<String> missing = files.stream().filter(file -> !known.containsKey(file)).toList();
    parseEach(missing, monitor, (tree, source) -> known.put(tree.getJavaElement().getPath().toString(), new Uses(tree, source, null)));
    Map<String, Uses> wanted = new LinkedHashMap<>();
    files.forEach(file -> wanted.put(file, known.get(file)));
    return wanted;
  }

  /** Returns a declaration by its place in a source file, or else by its handle in the model. */
  static Bound bind(Commands.Target target, IProgressMonitor monitor) {
    return bind(target, target.file() == null ? null : parse(target.file(), monitor), monitor);
  }

  /** Is like bind, but the tree may lack the bodies of the methods. */
  static Bound bindHeader(Commands.Target target, IProgressMonitor monitor) {
    if (target.file() == null || target.handle().isEmpty()) {
      return bind(target, monitor);
    }
    ICompilationUnit unit = unit(target.file());
    ASTParser parser = parser(unit.getJavaProject());
    parser.setSource(unit);
    parser.setFocalPosition(target.offset());
    return bind(target, (CompilationUnit) parser.createAST(monitor), monitor);
  }

  /** The tree is that of the target's file, or null if it has none. */
  static Bound bind(Commands.Target target, CompilationUnit tree, IProgressMonitor monitor) {
    if (tree != null) {
      IBinding binding = bindingAt(tree, target.offset());
      if (binding != null && (target.handle().isEmpty() || binding.getName().equals(JavaCore.create(target.handle()).getElementName()))) {
        return new Bound(binding, tree);
      }
    }
    IJavaElement element = JavaCore.create(target.handle());
    IJavaElement asked = element instanceof IMethod || element instanceof org.eclipse.jdt.core.IField ? element.getParent() : element;
    IBinding type = asked == null ? null : bindingOf(asked, monitor);
    if (asked == element || !(type instanceof ITypeBinding owner)) {
      return new Bound(type, null);
    }
    List<IBinding> members = new ArrayList<>(List.of(owner.getDeclaredFields()));
    members.addAll(List.of(owner.getDeclaredMethods()));
    members.removeIf(member -> !member.getName().equals(element.getElementName()) || !element.equals(member.getJavaElement()));
    return new Bound(members.isEmpty() ? null : members.getFirst(), null);
  }

  /** A member type is found through its outer type, since one that Lombok generates has no place of its own in the text. */
  private static IBinding bindingOf(IJavaElement element, IProgressMonitor monitor) {
    if (element instanceof org.eclipse.jdt.core.IType type
        && !type.isBinary()
        && type.getParent() instanceof org.eclipse.jdt.core.IType parent
        && bindingOf(parent, monitor) instanceof ITypeBinding outer) {
      for (ITypeBinding member : outer.getDeclaredTypes()) {
        if (member.getName().equals(type.getElementName())) {
          return member;
        }
      }
    }
    return parser(element.getJavaProject()).createBindings(new IJavaElement[] {element}, monitor)[0];
  }

  private static IBinding bindingAt(CompilationUnit tree, int offset) {
    ASTNode node = NodeFinder.perform(tree, offset, 1);
    IBinding binding =
        switch (node) {
          case SimpleName name
              when name.isDeclaration()
                  && name.getParent().getLocationInParent() == RecordDeclaration.RECORD_COMPONENTS_PROPERTY
                  && name.resolveBinding() != null ->
              Keys.component(((RecordDeclaration) name.getParent().getParent()).resolveBinding(), name.resolveBinding());
          case SimpleName name -> name.resolveBinding();
          case ClassInstanceCreation creation when creation.getAnonymousClassDeclaration() != null ->
              creation.getAnonymousClassDeclaration().resolveBinding();
          case ConstructorInvocation call -> call.resolveConstructorBinding();
          case SuperConstructorInvocation call -> call.resolveConstructorBinding();
          case CreationReference reference -> reference.resolveMethodBinding();
          case null, default -> null;
        };
    while (node != null
        && (node.getParent() instanceof Type && node.getLocationInParent() != ParameterizedType.TYPE_ARGUMENTS_PROPERTY
        || node.getLocationInParent() == QualifiedName.NAME_PROPERTY)) {
      node = node.getParent();
    }
    if (node != null && node.getLocationInParent() == ClassInstanceCreation.TYPE_PROPERTY) {
      IMethodBinding constructor = ((ClassInstanceCreation) node.getParent()).resolveConstructorBinding();
      if (constructor != null && !declaredConstructor(constructor).getDeclaringClass().isAnonymous()) {
        binding = declaredConstructor(constructor);
      }
    }
    return binding == null || binding.isRecovered() ? null : Keys.declaration(binding);
  }

  /** An anonymous class's constructor stands for that of its superclass. */
  static IMethodBinding declaredConstructor(IMethodBinding constructor) {
    ITypeBinding type = constructor.getDeclaringClass();
    if (type != null && type.isAnonymous() && type.getInterfaces().length == 0 && type.getSuperclass() != null) {
      for (IMethodBinding other : type.getSuperclass().getDeclaredMethods()) {
        if (other.isConstructor() && Arrays.equals(other.getParameterTypes(), constructor.getParameterTypes())) {
          return other;
        }
      }
    }
    return constructor;
  }

  /** Returns what the name at an offset of a source file refers to. */
  static List<Declarations.Symbol> select(String file, int offset, IProgressMonitor monitor) throws CoreException {
    Selected latest = selected;
    synchronized (latest) {
      CompilationUnit tree = file.equals(latest.file) ? latest.tree.get() : null;
      if (tree == null) {
        // A tree keeps its monitor, and would fail later selections once this one is cancelled.
        tree = parse(file, null);
        latest.file = file;
        latest.tree = new SoftReference<>(tree);
      }
      IBinding binding = bindingAt(tree, offset);
      Declarations.Symbol symbol = binding == null ? null : symbol(binding, tree, monitor);
      return symbol == null ? List.of() : List.of(symbol);
    }
  }

  /** A member that no text declares is shown by its record component, or else by its type. */
  static Declarations.Symbol symbol(IBinding used, CompilationUnit tree, IProgressMonitor monitor) throws CoreException {
    IBinding binding = Keys.declaration(used);
    if (binding instanceof IPackageBinding || binding instanceof IModuleBinding) {
      return null;
    }
    if (Keys.isLocal(binding)) {
      ASTNode node = tree == null ? null : tree.findDeclaringNode(binding);
      if (node != null) {
        return local(node, binding);
      }
    } else if (element(binding) instanceof IJavaElement element && element.exists()) {
      return Declarations.placed(element, monitor);
    }
    ITypeBinding owner = Keys.owner(binding);
    if (owner == null) {
      return null;
    }
    if (binding instanceof IVariableBinding && owner.isRecord()) {
      ASTNode record = tree == null ? null : tree.findDeclaringNode(owner);
      for (Object component : record instanceof RecordDeclaration found && Keys.isLocal(owner) ? found.recordComponents() : List.of()) {
        if (((SingleVariableDeclaration) component).getName().getIdentifier().equals(binding.getName())) {
          return local((ASTNode) component, binding);
        }
      }
      if (owner.getJavaElement() instanceof IType type && type.getRecordComponent(binding.getName()) != null) {
        return Declarations.placed(type.getRecordComponent(binding.getName()), monitor);
      }
    }
    IBinding component = Keys.component(owner, binding);
    return symbol(component == binding ? owner : component, tree, monitor);
  }

  /** The binding's own element may be an overload whose parameters are spelled alike. */
  private static IJavaElement element(IBinding binding) throws JavaModelException {
    if (binding instanceof IMethodBinding method && method.getDeclaringClass().getJavaElement() instanceof IType type && !type.isBinary()) {
      String erased =
          Arrays.stream(method.getParameterTypes())
              .map(parameter -> parameter.getErasure().getName())
              .collect(Collectors.joining(",", "(", ")"));
      List<IMethod> fitting = new ArrayList<>();
      for (IMethod other : type.getMethods()) {
        if (other.getElementName().equals(method.getName())
            && other.isConstructor() == method.isConstructor()
            && other.getNumberOfParameters() == method.getParameterTypes().length) {
          fitting.add(other);
        }
      }
      for (IMethod other : fitting.size() > 1 ? List.copyOf(fitting) : List.<IMethod>of()) {
        if (!Names.erasedParameters(other).replace("...", "[]").equals(erased)) {
          fitting.remove(other);
        }
      }
      if (fitting.size() == 1 && !method.isDefaultConstructor() && !method.isCanonicalConstructor()) {
        return fitting.getFirst();
      }
    }
    return binding.getJavaElement();
  }

  /** Returns the symbol of what has no qualified name. It has no handle either. */
  static Declarations.Symbol local(ASTNode node, IBinding binding) {
    Declarations.Symbol symbol = new Declarations.Symbol();
    ASTNode whole = node;
    ASTNode name = node;
    symbol.handle = "";
    symbol.name = binding.getName();
    symbol.file = ((CompilationUnit) node.getRoot()).getJavaElement().getPath().toString();
    switch (node) {
      case AnonymousClassDeclaration body -> {
        whole = body.getParent();
        name = whole instanceof EnumConstantDeclaration constant ? constant.getName() : whole;
      }
      case VariableDeclaration variable -> {
        name = variable.getName();
        whole = node instanceof VariableDeclarationFragment && !(node.getParent() instanceof LambdaExpression) ? node.getParent() : node;
      }
      case AbstractTypeDeclaration type -> name = type.getName();
      case MethodDeclaration method -> name = method.getName();
      case EnumConstantDeclaration constant -> name = constant.getName();
      case TypeParameter parameter -> name = parameter.getName();
      default -> {}
    }
    switch (binding) {
      case ITypeBinding type -> {
        symbol.kind = type.isTypeVariable() ? "type" : type.isInterface() ? "interface"
            : type.isEnum() && !type.isAnonymous() ? "enum" : type.isRecord() ? "record" : "class";
        symbol.signature = type.isAnonymous() ? "new " + Keys.directSupertypes(type).getFirst().getName() + "() {…}"
            : symbol.kind + " " + symbol.name;
      }
      case IMethodBinding method -> {
        symbol.kind = method.isConstructor() ? "constructor" : "method";
        symbol.signature =
            Arrays.stream(method.getParameterTypes())
                .map(ITypeBinding::getName)
                .collect(Collectors.joining(", ",
                    (method.isConstructor() ? "" : method.getReturnType().getName() + " ") + symbol.name + "(", ")"));
      }
      case IVariableBinding variable -> {
        symbol.kind = variable.isField() ? "field" : "variable";
        symbol.signature = variable.getType().getName() + " " + symbol.name;
      }
      default -> {}
    }
    symbol.offset = name.getStartPosition();
    symbol.start = whole.getStartPosition();
    symbol.end = whole.getStartPosition() + whole.getLength();
    return symbol;
  }
}
