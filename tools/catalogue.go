package tools

//go:generate go test -run TestGeneratedFiles -update

// Catalogue returns every tool that Sextant has, in the order in which they are listed.
func Catalogue() []Tool {
	return []Tool{
		listProjects, getProblems, searchSymbols, getOutline, findDefinition, findReferences,
		findImplementations, getTypeHierarchy, getCallHierarchy, getSource, getEditorContext, reviewChanges,
		format, organizeImports, rename, moveFile, safeDelete, applyFix, undo,
		listTests, runTests, runProgram, getTestResults, getCoverage, build, listRuns, getConsoleOutput, terminate,
		breakpoint, getDebugState, evaluateExpression, step,
		changeSignature, moveSymbol, inline, editMember, structuralReplace, getCompletions, findUnused,
		findFile, searchText, createFile, replaceText, gitStatus, scanTodos,
		listOpenFiles, readBuffer, editBuffer, saveBuffer, openFile, listCommands, executeCommand,
		manageProject, getLifecycleLog,
		bpmnCreateProcess, bpmnGetProcess, bpmnServiceTask, bpmnSubflowCall, bpmnScriptTask, bpmnGateway, bpmnNode, bpmnFlow,
		bpmnVariable, bpmnSignal, bpmnImport, bpmnItemDefinition, bpmnTextAnnotation, bpmnAutoLayout,
		eclipseListProjects, eclipseGetProblems, eclipseFindReferences, eclipseGetTypeHierarchy, eclipseGetSource,
		eclipseSearchTypes, eclipseOrganizeImports, eclipseFormat, eclipseGetEditorContext,
	}
}

// reads are the annotations of a tool that changes nothing.
var reads = Annotations{ReadOnly: true, Idempotent: true}
