package sextant.kotlin;

import java.util.List;
import org.jetbrains.kotlin.analysis.api.platform.projectStructure.KotlinProjectStructureProvider;
import org.jetbrains.kotlin.analysis.api.projectStructure.KaModule;
import org.jetbrains.kotlin.analysis.low.level.api.fir.api.LLResolutionFacade;
import org.jetbrains.kotlin.analysis.low.level.api.fir.api.LowLevelFirApiFacadeKt;
import org.jetbrains.kotlin.diagnostics.KtDiagnostic;
import org.jetbrains.kotlin.diagnostics.impl.DiagnosticsCollectorImpl;
import org.jetbrains.kotlin.diagnostics.impl.PendingDiagnosticsReporterImpl;
import org.jetbrains.kotlin.fir.FirSession;
import org.jetbrains.kotlin.fir.analysis.checkers.CommonDeclarationCheckers;
import org.jetbrains.kotlin.fir.analysis.checkers.MppCheckerKind;
import org.jetbrains.kotlin.fir.analysis.checkers.declaration.ComposedDeclarationCheckers;
import org.jetbrains.kotlin.fir.analysis.checkers.declaration.DeclarationCheckersDiagnosticComponent;
import org.jetbrains.kotlin.fir.analysis.collectors.CliDiagnosticsCollector;
import org.jetbrains.kotlin.fir.analysis.collectors.DiagnosticCollectorComponents;
import org.jetbrains.kotlin.fir.analysis.collectors.components.AbstractDiagnosticCollectorComponent;
import org.jetbrains.kotlin.fir.analysis.collectors.components.ReportCommitterDiagnosticComponent;
import org.jetbrains.kotlin.psi.KtFile;

/** Looks at a common source set from the JVM's, where each expected class is the actual one. */
final class Platforms {
  private Platforms() {}

  /** Returns the JVM's module for a file of a common source set, and null for any other. */
  static KaModule jvmModuleOf(KtFile file) {
    KotlinProjectStructureProvider structure = file.getProject().getService(KotlinProjectStructureProvider.class);
    return structure.getImplementingModules(structure.getModule(file, null)).stream()
        .filter(module -> structure.getImplementingModules(module).isEmpty()).findFirst().orElse(null);
  }

  /** Runs the checks that the compiler repeats for each platform, such as that for a missing override. The file is resolved. */
  static List<KtDiagnostic> check(KtFile file) {
    KaModule module = jvmModuleOf(file);
    if (module == null) {
      return List.of();
    }
    LLResolutionFacade facade = LowLevelFirApiFacadeKt.getResolutionFacade(module, file.getProject());
    FirSession session = facade.getUseSiteFirSession();
    ComposedDeclarationCheckers checkers = new ComposedDeclarationCheckers(MppCheckerKind.Platform);
    checkers.register(CommonDeclarationCheckers.INSTANCE);
    var collector = new CliDiagnosticsCollector(session, facade.getScopeSessionFor(session), reporter -> new DiagnosticCollectorComponents(
        new AbstractDiagnosticCollectorComponent[] {new DeclarationCheckersDiagnosticComponent(session, reporter, checkers)},
        new ReportCommitterDiagnosticComponent(session, reporter)));
    DiagnosticsCollectorImpl found = new DiagnosticsCollectorImpl();
    collector.collectDiagnostics(LowLevelFirApiFacadeKt.getOrBuildFirFile(file, facade), new PendingDiagnosticsReporterImpl(found));
    return found.getDiagnostics();
  }
}
