package sextant.plugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.eclipse.core.resources.ProjectScope;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.preferences.IEclipsePreferences;
import org.eclipse.jdt.core.ISourceRange;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.ToolFactory;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.*;
import org.eclipse.jdt.core.formatter.CodeFormatter;
import org.eclipse.jdt.core.formatter.DefaultCodeFormatterConstants;
import org.eclipse.jdt.core.manipulation.JavaManipulation;
import org.eclipse.jdt.core.manipulation.OrganizeImportsOperation;
import org.eclipse.jdt.core.search.TypeNameMatch;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.Document;
import org.eclipse.text.edits.TextEdit;

/** Runs Eclipse's formatter and its import organizer. The server's own requests override the project's settings. */
final class SourceActions {
  /** A candidate fits if it has as many type parameters as the name has arguments. */
  record Candidate(String name, boolean fits, boolean own) {}

  /** The internal imports are those of the text that must not be added. */
  record Organized(String text, Map<String, List<Candidate>> choices, List<String> internal, TreeSet<String> unresolved) {}

  private SourceActions() {}

  static Map<String, String> format(String file, Map<String, String> settings, IProgressMonitor monitor) throws CoreException {
    Draft draft = Draft.of(file, monitor);
    Map<String, String> options = new HashMap<>(draft.project().getOptions(true));
    options.putAll(DefaultCodeFormatterConstants.getEclipseDefaultSettings());
    options.putAll(settings);
    int kind = file.endsWith("/module-info.java") ? CodeFormatter.K_MODULE_INFO : CodeFormatter.K_COMPILATION_UNIT;
    CodeFormatter formatter;
    try {
      formatter = ToolFactory.createCodeFormatter(options, ToolFactory.M_FORMAT_EXISTING);
    } catch (IllegalArgumentException bad) {
      throw new Refusal("invalid_argument", "the formatter's settings are invalid: " + bad.getMessage(),
          "Fix .settings/org.eclipse.jdt.core.prefs.");
    }
    TextEdit edit =
        formatter.format(kind | CodeFormatter.F_INCLUDE_COMMENTS, draft.source, 0, draft.source.length(),
        0, draft.source.contains("\r\n") ? "\r\n" : "\n");
    if (edit == null) {
      throw new Refusal("unsupported", "Eclipse's formatter cannot read the file", "Nothing was written. get_problems may say why.");
    }
    return Map.of("text", applied(draft.source, edit));
  }

  private static String applied(String source, TextEdit edit) throws CoreException {
    Document document = new Document(source);
    try {
      if (edit != null) {
        edit.apply(document, TextEdit.NONE);
      }
    } catch (BadLocationException failure) {
      throw new CoreException(Status.error("the edit does not match the file's contents", failure));
    }
    return document.get();
  }

  interface Work<T> {
    T run() throws CoreException;
  }

  /** Eclipse's operations take their settings from the preferences alone. These are never saved. */
  static synchronized <T> T with(IEclipsePreferences node, Map<String, String> settings, Work<T> work) throws CoreException {
    Map<String, String> before = new HashMap<>();
    settings.keySet().forEach(key -> before.put(key, node.get(key, null)));
    BiConsumer<String, String> set =
        (key, value) -> {
          if (value == null) {
            node.remove(key);
          } else {
            node.put(key, value);
          }
        };
    settings.forEach(set);
    try {
      return work.run();
    } finally {
      before.forEach(set);
    }
  }

  static IEclipsePreferences importPreferences(Draft draft) {
    return new ProjectScope(draft.project().getProject()).getNode(JavaManipulation.getPreferenceNodeId());
  }

  /** Of several candidates for a name it takes the chosen one, or else the first. */
  static Organized organize(String file, Map<String, String> settings, List<String> chosen, IProgressMonitor monitor) throws CoreException {
    Draft draft = Draft.of(file, monitor);
    Map<String, List<Candidate>> choices = new HashMap<>();
    OrganizeImportsOperation.IChooseImportQuery choose =
        (open, ranges) -> {
          TypeNameMatch[] taken = new TypeNameMatch[open.length];
          for (int i = 0; i < open.length; i++) {
            ISourceRange range = ranges[i];
            List<TypeNameMatch> usable = Arrays.stream(open[i]).filter(match -> !TypeNames.isInternal(match.getType())).toList();
            choices.put(open[i][0].getSimpleTypeName(),
                usable.stream().map(match -> candidate(match.getType(), draft.at(range.getOffset()))).toList());
            taken[i] = usable.stream().filter(match -> chosen.contains(match.getFullyQualifiedName()))
                .findFirst().orElse(usable.isEmpty() ? open[i][0] : usable.getFirst());
          }
          return taken;
        };
    OrganizeImportsOperation operation = new OrganizeImportsOperation(Trees.unit(file), draft.tree, true, false, true, choose);
    String text = applied(draft.source, with(importPreferences(draft), settings, () -> operation.createTextEdit(monitor)));
    Organized organized = new Organized(text, choices, new ArrayList<>(), unresolved(draft));
    for (String imported : importsOf(draft, text)) {
      for (String name : List.copyOf(organized.unresolved())) {
        String provided = imported.endsWith("." + name) ? imported : imported.replace(".*", "." + name);
        if (provided.endsWith("." + name) && TypeNames.find(draft.project(), provided) instanceof IType type) {
          if (TypeNames.isInternal(type)) {
            organized.internal().add(imported);
          } else {
            organized.unresolved().remove(name);
          }
        }
      }
    }
    return organized;
  }

  private static Candidate candidate(IType type, ASTNode name) {
    int arguments = name.getParent().getLocationInParent() == ParameterizedType.TYPE_PROPERTY
        ? ((ParameterizedType) name.getParent().getParent()).typeArguments().size() : -1;
    try {
      int parameters = type.getTypeParameters().length;
      return new Candidate(type.getFullyQualifiedName('.'),
          arguments < 0 || parameters > 0 && (arguments == 0 || arguments == parameters), !type.isBinary());
    } catch (JavaModelException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static List<String> importsOf(Draft draft, String text) {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    parser.setCompilerOptions(draft.project().getOptions(true));
    parser.setSource(text.toCharArray());
    return Draft.nodes(((CompilationUnit) parser.createAST(null)).imports()).stream()
        .map(node -> Draft.spelling((ImportDeclaration) node)).toList();
  }

  private static TreeSet<String> unresolved(Draft draft) {
    TreeSet<String> names = new TreeSet<>();
    for (IProblem problem : draft.tree.getProblems()) {
      boolean missing = problem.getID() == IProblem.UndefinedType || problem.getID() == IProblem.UndefinedName;
      if (missing && draft.at(problem.getSourceStart()) instanceof SimpleName name
          && Character.isUpperCase(name.getIdentifier().charAt(0))) {
        names.add(name.getIdentifier());
      }
    }
    return names;
  }
}
