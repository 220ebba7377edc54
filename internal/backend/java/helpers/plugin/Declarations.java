package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.OperationCanceledException;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IField;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IMethod;
import org.eclipse.jdt.core.IOrdinaryClassFile;
import org.eclipse.jdt.core.ISourceRange;
import org.eclipse.jdt.core.ISourceReference;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.ITypeRoot;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.SourceRange;

/** Turns elements of the Java model into the symbols that Sextant reads. */
final class Declarations {
  /** Offsets count UTF-16 units. An offset of -1 means that the place is not known. */
  static final class Symbol {
    String handle;
    String id;
    List<String> aliases;
    String name;
    String kind;
    String file;
    boolean library;
    int offset = -1;
    int start;
    int end;
    int depth;
    String signature;
  }

  record Outline(List<Symbol> symbols, boolean broken) {}

  private Declarations() {}

  /** Returns a symbol. Finding the place of a library's is slow, so that is left to describe. */
  static Symbol symbol(IJavaElement element) throws CoreException {
    Symbol symbol = new Symbol();
    symbol.handle = element.getHandleIdentifier();
    symbol.id = Names.qualified(element);
    symbol.aliases = Names.aliases(element, symbol.id);
    symbol.name = element.getElementName();
    symbol.kind = Names.kind(element);
    symbol.file = fileOf(element);
    symbol.library = element.getAncestor(IJavaElement.CLASS_FILE) != null;
    if (!symbol.library) {
      place(symbol, element, null);
    }
    return symbol;
  }

  static String fileOf(IJavaElement element) {
    if (element.getAncestor(IJavaElement.CLASS_FILE) instanceof IOrdinaryClassFile classFile) {
      return Libraries.pathOf(classFile);
    }
    return element.getPath().toString();
  }

  static Symbol placed(IJavaElement element, IProgressMonitor monitor) throws CoreException {
    Symbol symbol = symbol(element);
    if (symbol.library) {
      place(symbol, element, monitor);
    }
    return symbol;
  }

  private static void place(Symbol symbol, IJavaElement element, IProgressMonitor monitor)
      throws CoreException {
    ISourceRange name;
    ISourceRange whole;
    Decompiled decompiled = symbol.library ? Libraries.decompiled(element, monitor) : null;
    if (decompiled != null) {
      name = decompiled.nameRange(element);
      whole = decompiled.sourceRange(element);
    } else {
      name = ((ISourceReference) element).getNameRange();
      whole = ((ISourceReference) element).getSourceRange();
    }
    symbol.signature = Names.signature(element);
    if (SourceRange.isAvailable(whole)) {
      symbol.offset = (SourceRange.isAvailable(name) ? name : whole).getOffset();
      symbol.start = whole.getOffset();
      symbol.end = whole.getOffset() + whole.getLength();
    }
  }

  static List<Symbol> describe(List<String> handles, IProgressMonitor monitor) throws CoreException {
    List<Symbol> symbols = new ArrayList<>();
    for (String handle : handles) {
      checkCancelled(monitor);
      symbols.add(placed(JavaCore.create(handle), monitor));
    }
    return symbols;
  }

  static List<Outline> outline(List<String> files, IProgressMonitor monitor) throws CoreException {
    List<Outline> outlines = new ArrayList<>();
    for (String file : files) {
      checkCancelled(monitor);
      List<Symbol> symbols = new ArrayList<>();
      ITypeRoot root = rootOf(file);
      if (!root.exists()) {
        outlines.add(new Outline(symbols, true));
        continue;
      } else if (root instanceof ICompilationUnit unit) {
        for (IType type : unit.getTypes()) {
          collect(type, 0, symbols, monitor);
        }
      } else {
        collect(((IOrdinaryClassFile) root).getType(), 0, symbols, monitor);
      }
      outlines.add(new Outline(symbols, !root.isStructureKnown()));
    }
    return outlines;
  }

  private static void collect(
      IJavaElement element, int depth, List<Symbol> symbols, IProgressMonitor monitor)
      throws CoreException {
    Symbol symbol = placed(element, monitor);
    symbol.depth = depth;
    symbols.add(symbol);
    if (element instanceof IType type) {
      for (IJavaElement member : members(type)) {
        collect(member, depth + 1, symbols, monitor);
      }
    }
  }

  static List<IJavaElement> members(IType type) throws JavaModelException {
    List<IJavaElement> members = new ArrayList<>();
    if (!type.isBinary()) {
      members.addAll(List.of(type.getRecordComponents()));
    }
    for (IJavaElement child : type.getChildren()) {
      boolean named = child instanceof IType || child instanceof IMethod || child instanceof IField;
      if (named && child.exists() && !Names.isSynthetic(child) && !members.contains(child)) {
        members.add(child);
      }
    }
    return members;
  }

  /** Returns what the identifier at an offset of a library file refers to. */
  static List<Symbol> select(String file, int offset, int length, IProgressMonitor monitor)
      throws CoreException {
    ITypeRoot root = rootOf(file);
    Decompiled decompiled = Libraries.decompiled(root, monitor);
    IJavaElement[] elements = decompiled != null ? decompiled.select(offset, monitor) : root.codeSelect(offset, length);
    List<Symbol> symbols = new ArrayList<>();
    for (IJavaElement element : elements) {
      // A package has no one place where it is declared.
      if (element instanceof ISourceReference && element.getElementType() != IJavaElement.JAVA_MODULE) {
        symbols.add(placed(element, monitor));
      }
    }
    return symbols;
  }

  private static ITypeRoot rootOf(String file) throws CoreException {
    return file.endsWith(".class")
        ? Libraries.classFile(file)
        : JavaCore.createCompilationUnitFrom(Projects.file(file));
  }

  static void checkCancelled(IProgressMonitor monitor) {
    if (monitor.isCanceled()) {
      throw new OperationCanceledException();
    }
  }
}
