package sextant.plugin;

import com.google.gson.Gson;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.ls.core.internal.IDelegateCommandHandler;

/**
 * The one command that Sextant adds to the language server. Its arguments are an operation and a
 * request in JSON. Unlike the server's file events, it has taken effect when it replies.
 */
public final class Commands implements IDelegateCommandHandler {
  private static final Gson GSON = new Gson();

  /** The operations that never search the index of the sources. */
  private static final Set<String> UNINDEXED =
      Set.of("configure", "refresh", "indexes", "archive", "compile", "problems", "outline", "describe", "select", "text",
          "references", "eachReferences", "libraryRoots", "mentions");

  /** A declaration. One in a source has a file and an offset; a local one has an empty handle. */
  record Target(String handle, String file, int offset) {}

  /** What an operation takes. Each reads only some of the fields. */
  static final class Request {
    List<Projects.Project> projects;
    List<Target> targets;
    List<String> files;
    List<String> names;
    List<String> handles;
    List<String> texts;
    List<Moves.Move> moves;
    Map<String, String> packages;
    Map<String, String> formatSettings;
    Map<String, String> importSettings;
    ChangeSignature.Change change;
    Debuggee.Request debug;
    String file;
    String handle;
    String name;
    int offset;
    int length;
    boolean subtypes;
    boolean whole;
  }

  @Override
  public Object executeCommand(String command, List<Object> arguments, IProgressMonitor monitor)
      throws Exception {
    Request request = GSON.fromJson((String) arguments.get(1), Request.class);
    try {
      return GSON.toJsonTree(run((String) arguments.get(0), request, monitor));
    } catch (Refusal refusal) {
      return GSON.toJsonTree(Map.of("refusal", refusal.reason));
    }
  }

  private static Object run(String operation, Request request, IProgressMonitor monitor)
      throws Exception {
    if (!UNINDEXED.contains(operation)) {
      Indexer.catchUp();
    }
    return switch (operation) {
      case "configure" -> Projects.configure(request.projects, request.files, request.names);
      case "refresh" -> Projects.refresh(request.files);
      case "indexes" -> Projects.indexes(request.files);
      case "archive" -> ClassArchive.write(request.file, request.files, monitor);
      case "compile" -> Problems.compile(request.names);
      case "problems" -> Problems.build();
      case "outline" -> Declarations.outline(request.files, monitor);
      case "describe" -> Declarations.describe(request.handles, monitor);
      case "select" ->
          request.file.endsWith(".class")
              ? Declarations.select(request.file, request.offset, request.length, monitor)
              : Trees.select(request.file, request.offset, monitor);
      case "type" -> ResolvedTypes.at(request.file, request.offset, monitor);
      case "text" -> Libraries.text(request.file, monitor);
      case "typeNames" -> Libraries.typeNames(monitor);
      case "types" -> Libraries.types(request.names, monitor);
      case "lookup" -> Libraries.lookup(request.names, request.whole, monitor);
      case "references" -> References.inSources(request.targets, request.files, monitor);
      case "eachReferences" -> References.ofEach(request.targets, request.files, monitor);
      case "libraryRoots" -> Libraries.roots();
      case "libraryReferences" -> References.inLibraries(JavaCore.create(request.handle), monitor);
      case "hierarchy" -> Hierarchies.named(request.targets.getFirst(), request.subtypes, monitor);
      case "localSubtypes" -> Hierarchies.local(request.targets, request.files, monitor);
      case "inherited" -> Hierarchies.inherited(request.handle, request.names.getFirst(), monitor);
      case "owner" -> Overrides.owner(request.targets.getFirst(), monitor);
      case "overrides" -> Overrides.find(request.targets, request.subtypes, request.handles, request.files, monitor);
      case "lambdas" -> Overrides.lambdas(request.targets, request.files, monitor);
      case "complete" -> Completions.at(request.file, request.offset, monitor);
      case "family" -> OverrideGroups.of(request.targets, request.handles, request.files, monitor);
      case "familyUses" -> OverrideGroups.uses(request.name, request.names, request.files, monitor);
      case "namesakes" -> LinkedNames.of(request.targets.getFirst(), request.files, monitor);
      case "move" -> Map.of("changes", Moves.plan(request.moves, request.packages, request.files, monitor));
      case "delete" -> Deletions.plan(request.targets, monitor);
      case "signature" -> Map.of("changes", ChangeSignature.plan(request.change, monitor));
      case "facts" -> Facts.of(request.file, monitor);
      case "mentions" -> Mentions.in(request.texts, monitor);
      case "format" -> SourceActions.format(request.file, request.formatSettings, monitor);
      case "imports" -> SourceActions.organize(request.file, request.importSettings, request.names, monitor);
      case "fixes" -> Fixes.in(request, monitor);
      case "debug" -> Debuggee.serve(request.debug, monitor);
      default -> throw new IllegalArgumentException("unknown operation " + operation);
    };
  }
}
