package sextant.plugin;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.manipulation.ChangeCorrectionProposalCore;
import org.eclipse.jdt.internal.ui.text.correction.ProblemLocation;
import org.eclipse.jdt.ls.core.internal.ChangeUtil;
import org.eclipse.jdt.ls.core.internal.JDTUtils;
import org.eclipse.jdt.ls.core.internal.JavaLanguageServerPlugin;
import org.eclipse.jdt.ls.core.internal.corrections.InnovationContext;
import org.eclipse.jdt.ls.core.internal.corrections.ProposalKindWrapper;
import org.eclipse.jdt.ls.core.internal.corrections.QuickFixProcessor;
import org.eclipse.lsp4j.CodeActionContext;
import org.eclipse.lsp4j.CodeActionParams;
import org.eclipse.lsp4j.TextDocumentIdentifier;
import org.eclipse.lsp4j.WorkspaceEdit;
import org.eclipse.lsp4j.jsonrpc.json.MessageJsonHandler;

/**
 * Gathers the server's quick fixes. Its own request mixes them with other actions, and does not say what each fixes.
 */
final class Fixes {
  /** The edit is in the protocol's form. */
  record Fix(String title, String problem, JsonElement edit) {}

  private static final Gson PROTOCOL = new MessageJsonHandler(Map.of()).getGson();

  private static final Pattern NAMED_TYPE = Pattern.compile("'(\\w+)' \\(([\\w.]+)\\)$");

  private Fixes() {}

  /** Returns the fixes for the problems that start in a range, those for errors first. */
  static Map<String, List<Fix>> in(Commands.Request request, IProgressMonitor monitor) throws CoreException {
    Draft draft = new Draft(Trees.parse(request.file, monitor), Trees.unit(request.file).getSource());
    List<IProblem> problems =
        Arrays.stream(draft.tree.getProblems())
            .filter(problem -> request.offset <= problem.getSourceStart() && problem.getSourceStart() <= request.offset + request.length)
            .sorted(Comparator.comparing((IProblem problem) -> !problem.isError()).thenComparingInt(IProblem::getSourceStart))
            .toList();
    SourceActions.Work<List<Fix>> gather =
        () -> {
          List<Fix> fixes = new ArrayList<>();
          for (IProblem problem : problems) {
            Declarations.checkCancelled(monitor);
            fixes.addAll(of(draft, problem));
          }
          return fixes;
        };
    SourceActions.Work<List<Fix>> ordered = () ->
        SourceActions.with(SourceActions.importPreferences(draft), request.importSettings, gather);
    return Map.of("fixes", SourceActions.with(InstanceScope.INSTANCE.getNode(JavaCore.PLUGIN_ID), request.formatSettings, ordered));
  }

  private static List<Fix> of(Draft draft, IProblem problem) throws CoreException {
    ProblemLocation location = new ProblemLocation(problem);
    InnovationContext context = new InnovationContext(Trees.unit(draft.file), location.getOffset(), location.getLength());
    context.setASTRoot(draft.tree);
    CodeActionParams asked =
        new CodeActionParams(
            new TextDocumentIdentifier(JDTUtils.toURI(Trees.unit(draft.file))),
            JDTUtils.toRange(Trees.unit(draft.file), location.getOffset(), location.getLength()),
            new CodeActionContext(List.of()));
    List<ChangeCorrectionProposalCore> proposals =
        new QuickFixProcessor()
            .getCorrections(asked, context, new ProblemLocation[] {location}).stream()
                .map(ProposalKindWrapper::getProposal)
                .sorted(Comparator.comparingInt(ChangeCorrectionProposalCore::getRelevance)
                    .reversed().thenComparing(ChangeCorrectionProposalCore::getName))
                .toList();
    List<Fix> fixes = new ArrayList<>();
    for (ChangeCorrectionProposalCore proposal : proposals) {
      try {
        WorkspaceEdit edit = ChangeUtil.convertToWorkspaceEdit(proposal.getChange());
        // The others ask an editor to do something.
        if (ChangeUtil.hasChanges(edit) && !namesInternalType(draft, proposal.getName())) {
          fixes.add(new Fix(proposal.getName(), problem.getMessage(), PROTOCOL.toJsonTree(edit)));
        }
      } catch (CoreException | RuntimeException failure) {
        JavaLanguageServerPlugin.logException("The fix is not offered: " + proposal.getName(), failure);
      }
    }
    return fixes;
  }

  private static boolean namesInternalType(Draft draft, String title) {
    Matcher named = NAMED_TYPE.matcher(title);
    // What qualifies a member type is its enclosing one.
    return named.find()
        && Stream.of(named.group(2) + "." + named.group(1), named.group(2))
            .anyMatch(name -> TypeNames.find(draft.project(), name) instanceof IType type && TypeNames.isInternal(type));
  }
}
