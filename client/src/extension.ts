/** Starts the server and registers the commands and views. All analysis is the server's. */
import * as vscode from 'vscode';
import { changeEditorSettings, changeShaderSettings, shaderMenu } from './change-settings';
import { CurrentShader } from './current-shader';
import { goToNextSpill, runServerCommand } from './locations';
import { Modules } from './modules';
import { offerLanguage, rememberLanguages } from './offer-language';
import { withPeakChangesFirst } from './outline';
import { pickAllocator, pickBudget, type Picker, pickSwitches, pickTarget } from './pickers';
import { markScrollBars } from './scroll-bar';
import { Server } from './server';
import { showStatusBar } from './status-bar';
import { ChartView } from './views/chart';
import { ComparisonView } from './views/compare';
import { ListingView } from './views/listing';
import { showPassDiff } from './views/pass-diff';
import { Texts } from './views/texts';
import { reportVisibleLines } from './visible-lines';

let running: Server | undefined;

/** The server starts with the first request, so a window without shaders runs none. */
export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, globalState, subscriptions } = context;
  const server: Server = (running = new Server(context.asAbsolutePath('dist/nirls.js'), {
    executeCommand: (command, given, send) =>
      runServerCommand(server, current, command, given, send),
    provideDocumentSymbols: async (document, token, send) =>
      withPeakChangesFirst(await send(document, token)),
  }));
  const current = new CurrentShader(server);
  const texts = new Texts();
  const chart = new ChartView(server, current, extensionUri);
  const machineCode = new ListingView(server, current, texts, 'machine');
  const optimisedNir = new ListingView(server, current, texts, 'nir');
  const modules = new Modules(server);
  const comparison = new ComparisonView(server, current, texts, extensionUri);
  subscriptions.push(server, current, texts, chart, machineCode, optimisedNir, comparison, modules);
  subscriptions.push(
    showStatusBar(current),
    markScrollBars(server),
    reportVisibleLines(server),
    offerLanguage(server, globalState),
    rememberLanguages(globalState),
  );

  const changing = (pick: Picker) => () => changeShaderSettings(server, current, modules, pick);
  const commands: Record<string, () => unknown> = {
    pickSettings: changing(shaderMenu(server, current)),
    pickTarget: changing(pickTarget),
    pickBudget: changing(pickBudget),
    pickAllocator: changing(pickAllocator),
    pickSwitches: changing(pickSwitches),
    pickDefaults: () => changeEditorSettings(server, current),
    nextSpill: () => goToNextSpill(server, current),
    showChart: () => chart.show(),
    showMachineCode: () => machineCode.show(),
    showOptimisedNir: () => optimisedNir.show(),
    showPass: () => showPassDiff(server, current, texts),
    compareSettings: () => comparison.withOtherSettings(),
    compareSaved: () => comparison.withSavedFile(),
    compareDump: () => comparison.withOtherDump(),
    openExample: () => openExample(extensionUri),
  };
  for (const [name, run] of Object.entries(commands)) {
    subscriptions.push(vscode.commands.registerCommand(`nirls.${name}`, run));
  }
}

export async function deactivate(): Promise<void> {
  if (running?.client.isRunning()) await running.client.stop();
}

/** A copy, so that trying things out never changes the installed file. */
async function openExample(extension: vscode.Uri): Promise<void> {
  const bytes = await vscode.workspace.fs.readFile(
    vscode.Uri.joinPath(extension, 'examples/spill.nir'),
  );
  const document = await vscode.workspace.openTextDocument({
    language: 'nir',
    content: new TextDecoder().decode(bytes),
  });
  // What is in front and is no text, such as the walkthrough, stays in sight.
  const { activeTextEditor, tabGroups } = vscode.window;
  const keepsFront = tabGroups.activeTabGroup.activeTab && !activeTextEditor;
  await vscode.window.showTextDocument(document, keepsFront ? vscode.ViewColumn.Beside : undefined);
}
