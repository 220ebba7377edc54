package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IField;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IMethod;
import org.eclipse.jdt.core.IOrdinaryClassFile;
import org.eclipse.jdt.core.ISourceRange;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.Signature;
import org.eclipse.jdt.core.SourceRange;
import org.eclipse.jdt.core.dom.AST;
import org.eclipse.jdt.core.dom.ASTNode;
import org.eclipse.jdt.core.dom.ASTParser;
import org.eclipse.jdt.core.dom.AbstractTypeDeclaration;
import org.eclipse.jdt.core.dom.AnnotationTypeMemberDeclaration;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.core.dom.EnumConstantDeclaration;
import org.eclipse.jdt.core.dom.EnumDeclaration;
import org.eclipse.jdt.core.dom.FieldDeclaration;
import org.eclipse.jdt.core.dom.IBinding;
import org.eclipse.jdt.core.dom.MethodDeclaration;
import org.eclipse.jdt.core.dom.NodeFinder;
import org.eclipse.jdt.core.dom.SimpleName;
import org.eclipse.jdt.core.dom.SingleVariableDeclaration;
import org.eclipse.jdt.core.dom.VariableDeclarationFragment;

/** The decompiled text of a class file. The Java model has no places in it, so they are parsed. */
final class Decompiled {
  private final IOrdinaryClassFile classFile;
  private final String text;
  private final CompilationUnit tree;

  Decompiled(IOrdinaryClassFile classFile, String text) {
    this.classFile = classFile;
    this.text = text;
    this.tree = (CompilationUnit) parser().createAST(null);
  }

  String text() {
    return text;
  }

  private ASTParser parser() {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    parser.setProject(classFile.getJavaProject());
    parser.setSource(text.toCharArray());
    return parser;
  }

  synchronized ISourceRange nameRange(IJavaElement element) throws JavaModelException {
    return rangeOf(nameOf(element));
  }

  synchronized ISourceRange sourceRange(IJavaElement element) throws JavaModelException {
    SimpleName name = nameOf(element);
    ASTNode declaration = name == null ? null : name.getParent();
    return rangeOf(
        declaration instanceof VariableDeclarationFragment ? declaration.getParent() : declaration);
  }

  private static ISourceRange rangeOf(ASTNode node) {
    return node == null ? null : new SourceRange(node.getStartPosition(), node.getLength());
  }

  private SimpleName nameOf(IJavaElement element) throws JavaModelException {
    List<Object> siblings = new ArrayList<>();
    IJavaElement owner = element instanceof IType type ? type.getDeclaringType() : element.getParent();
    if (owner == null) {
      siblings.addAll((List<?>) tree.types());
    } else if (owner instanceof IType && nameOf(owner) instanceof SimpleName name) {
      siblings.addAll((List<?>) ((AbstractTypeDeclaration) name.getParent()).bodyDeclarations());
      if (name.getParent() instanceof EnumDeclaration enumeration) {
        siblings.addAll((List<?>) enumeration.enumConstants());
      }
    }
    for (Object sibling : siblings) {
      SimpleName name =
          switch (sibling) {
            case AbstractTypeDeclaration type when element instanceof IType -> type.getName();
            case EnumConstantDeclaration constant when element instanceof IField -> constant.getName();
            case FieldDeclaration field when element instanceof IField ->
                ((VariableDeclarationFragment) field.fragments().get(0)).getName();
            case AnnotationTypeMemberDeclaration member when element instanceof IMethod -> member.getName();
            case MethodDeclaration method -> takesSame(method, element) ? method.getName() : null;
            default -> null;
          };
      if (name != null && name.getIdentifier().equals(element.getElementName())) {
        return name;
      }
    }
    return null;
  }

  private static boolean takesSame(MethodDeclaration declaration, IJavaElement element)
      throws JavaModelException {
    List<String> types = new ArrayList<>();
    for (Object node : declaration.parameters()) {
      SingleVariableDeclaration parameter = (SingleVariableDeclaration) node;
      String erased = parameter.getType().toString().replaceAll("<.*>", "").replace('$', '.');
      types.add(Signature.getSimpleName(erased) + (parameter.isVarargs() ? "..." : ""));
    }
    return element instanceof IMethod method
        && Names.parameters(method, Signature::getSimpleName).equals("(" + String.join(",", types) + ")");
  }

  /** Returns the type or member that the name at an offset refers to. */
  IJavaElement[] select(int offset, IProgressMonitor monitor) throws JavaModelException {
    ASTParser parser = parser();
    parser.setUnitName(classFile.getType().getElementName() + ".java");
    parser.setResolveBindings(true);
    if (NodeFinder.perform(parser.createAST(monitor), offset, 0) instanceof SimpleName name
        && name.resolveBinding() instanceof IBinding binding) {
      IJavaElement element = binding.getJavaElement();
      if (element != null && element.exists()) {
        return new IJavaElement[] {element};
      }
      // What this very text declares has no element, so it is found by its place.
      ASTNode declaration = ((CompilationUnit) name.getRoot()).findDeclaringNode(binding.getKey());
      if (declaration != null) {
        return declaredAt(classFile.getType(), declaration.getStartPosition() + declaration.getLength());
      }
    }
    return new IJavaElement[0];
  }

  private IJavaElement[] declaredAt(IJavaElement element, int end) throws JavaModelException {
    SimpleName name = nameOf(element);
    if (name != null && name.getParent().getStartPosition() + name.getParent().getLength() == end) {
      return new IJavaElement[] {element};
    }
    for (IJavaElement member : element instanceof IType type ? Declarations.members(type) : List.<IJavaElement>of()) {
      IJavaElement[] found = declaredAt(member, end);
      if (found.length > 0) {
        return found;
      }
    }
    return new IJavaElement[0];
  }
}
