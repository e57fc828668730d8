import type * as vscode from 'vscode';

/**
 * The outline shows a symbol's detail after its name, where a pass's long name pushes it out of
 * sight. What the pass did to the peak therefore moves to the front.
 */
export function withPeakChangesFirst<
  Symbols extends (vscode.DocumentSymbol | vscode.SymbolInformation)[],
>(symbols: Symbols | null | undefined): Symbols | null | undefined {
  for (const symbol of symbols ?? []) {
    if (!('detail' in symbol)) continue;
    const change = /^(peak \d+ -> \d+) · /.exec(symbol.detail);
    if (!change) continue;
    symbol.name = change[0] + symbol.name;
    symbol.detail = symbol.detail.slice(change[0].length);
  }
  return symbols;
}
