package sextant.plugin;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.CompletionProposal;
import org.eclipse.jdt.core.CompletionRequestor;
import org.eclipse.jdt.core.Flags;
import org.eclipse.jdt.core.Signature;

/** Lists what can be written at a place. The server's own request stops at 50 proposals. */
final class Completions {
  record Completion(String label, String kind, String detail, int relevance) {}

  private Completions() {}

  static List<Completion> at(String file, int offset, IProgressMonitor monitor) throws CoreException {
    List<Completion> found = new ArrayList<>();
    CompletionRequestor collect =
        new CompletionRequestor() {
          @Override
          public void accept(CompletionProposal proposal) {
            if (convert(proposal) instanceof Completion completion) {
              found.add(completion);
            }
          }
        };
    Trees.unit(file).codeComplete(offset, collect, monitor);
    found.sort(Comparator.comparingInt(Completion::relevance).reversed()
        .thenComparing(Completion::label).thenComparing(Completion::detail));
    return found;
  }

  private static Completion convert(CompletionProposal proposal) {
    String name = new String(proposal.getName() == null ? proposal.getCompletion() : proposal.getName());
    String signature = proposal.getSignature() == null ? null : new String(proposal.getSignature());
    int flags = proposal.getFlags();
    int relevance = proposal.getRelevance();
    return switch (proposal.getKind()) {
      case CompletionProposal.METHOD_REF, CompletionProposal.METHOD_NAME_REFERENCE, CompletionProposal.METHOD_DECLARATION -> {
        String detail = Signature.toString(signature, name, null, false, !proposal.isConstructor(), Flags.isVarargs(flags));
        yield new Completion(name, proposal.isConstructor() ? "constructor" : "method", detail, relevance);
      }
      case CompletionProposal.FIELD_REF, CompletionProposal.ANNOTATION_ATTRIBUTE_REF ->
          new Completion(name, Flags.isEnum(flags) ? "constant" : "field", signature == null ? "" : simple(signature), relevance);
      case CompletionProposal.LOCAL_VARIABLE_REF -> new Completion(name, "variable", simple(signature), relevance);
      case CompletionProposal.TYPE_REF -> {
        String kind = Flags.isAnnotation(flags) ? "annotation" : Flags.isInterface(flags)
            ? "interface" : Flags.isEnum(flags) ? "enum" : "class";
        String type = Signature.toString(Signature.getTypeErasure(signature));
        yield new Completion(Signature.getSimpleName(type), kind, type, relevance);
      }
      case CompletionProposal.PACKAGE_REF -> new Completion(new String(proposal.getDeclarationSignature()), "package", "", relevance);
      case CompletionProposal.KEYWORD -> new Completion(name, "keyword", "", relevance);
      case CompletionProposal.LABEL_REF -> new Completion(name, "label", "", relevance);
      default -> null;
    };
  }

  private static String simple(String signature) {
    return Signature.getSimpleName(Signature.toString(signature));
  }
}
