/** Completion reads the text before the cursor, since a line that is being typed seldom parses. */
import { allocatorNames, currentPipeline } from '../compile/catalogue';
import { settingsOpening } from '../front/text/line/remarks';
import type { NirDocument, Position, ShaderSyntax } from '../front/text/shader-syntax';
import { type Statement, valueDefinedBy } from '../front/text/statement';
import { intrinsicOperations } from '../ops/intrinsics';
import { stages } from '../ops/operation';
import { textureDimensions, textureRoles } from '../ops/textures';
import { targets } from '../targets';
import { indexHelps } from './index-help';
import { operationHelps } from './operations';
import { allocatorHelp, settingHelp } from './settings-comment';
import { codeText, instructionAt } from './statements';
import { scopeOf } from './structure';

export interface Completion {
  readonly kind: 'operation' | 'value' | 'setting' | 'keyword';
  readonly label: string;
  readonly detail?: string;
  readonly help?: string;
}

export interface Completions {
  /** Best first. */
  readonly items: readonly Completion[];
  /** The column from which an item replaces the text up to the cursor. */
  readonly start: number;
  /** More would match, so ask again when the word grows. */
  readonly incomplete: boolean;
}

const mostValues = 200;

const keyword = (label: string): Completion => ({ kind: 'keyword', label });
const openingKeywords = ['if', 'loop', 'block'].map(keyword);
const keywordsAfterBrace = ['else', 'continue'].map(keyword);

const textureShapes = [
  ...textureDimensions,
  ...['1D', '2D', 'Cube', '2D-MSAA'].map((dimension) => `${dimension} array`),
];

/** A word that is whole already comes first, so that accepting the best item leaves it as it is. */
export function complete(document: NirDocument, { line, character }: Position): Completions {
  const before = document.lineText(line).slice(0, character);
  const found = settingsOpening.test(before)
    ? completeSetting(before)
    : completeCode(document, line, before);
  const isTyped = ({ label }: Completion): number => Number(label === before.slice(found.start));
  return { ...found, items: found.items.toSorted((a, b) => isTyped(b) - isTyped(a)) };
}

function completeCode(document: NirDocument, line: number, before: string): Completions {
  const start = wordStart(before, /[\w%@]/);
  const word = before.slice(start);
  const lead = before.slice(0, start).trimEnd();
  const offer = (items: readonly Completion[]): Completions => ({
    items,
    start,
    incomplete: false,
  });
  if (lead.endsWith('//')) return offer([{ kind: 'setting', label: 'nirls:' }]);
  if (lead.includes('//') || lead.endsWith('.')) return offer([]);
  if (lead.endsWith('}')) return offer(keywordsAfterBrace);
  const indices = word.startsWith('%') ? null : indicesAfter(before.slice(0, start));
  if (indices) return offer(indices);

  const syntax = document.shaderAt(line) ?? document.shaderAt(line - 1);
  const shaderLine = syntax ? line - syntax.firstLine : 0;
  const afterEquals = /\s=\s*(\(\w+\))?$/.test(lead);
  if (afterEquals) return offer(operations(true));
  if (word.startsWith('@')) return offer(operations(false));

  const statement = syntax?.statements[shaderLine];
  const instruction = syntax && instructionAt(syntax, shaderLine);
  if (instruction?.form === 'texture' && /\w\s*\($/.test(lead)) return offer(roles());
  const startsStatement = lead.trim() === '' || start === statement?.start;
  if (startsStatement && !word.startsWith('%')) {
    return offer([...openingKeywords, ...operations(false)]);
  }
  if (!syntax) return offer([]);
  if (instruction?.form === 'phi' && /(?:phi|,)$/.test(lead)) {
    return offer(labels(syntax, shaderLine));
  }
  const isDefinition = start === instruction?.definition?.start && start > instruction.start;
  const mayBeValue = /^(?:$|%|r\d*$|s(?:sa?)?$|ssa_)/.test(word);
  const takesValues = instruction ? instruction.form !== 'constant' : statement?.kind !== 'block';
  if (isDefinition || !mayBeValue || !takesValues) return offer([]);
  const items = valuesInScope(syntax, shaderLine, word);
  return { items, start, incomplete: items.length === mostValues };
}

/** Null unless the text ends in an intrinsic's list of indices. */
function indicesAfter(lead: string): Completion[] | null {
  const found = /(?:@|\bintrinsic\s+)(\w+)\s*(\(.*\)\s*)?\(([^()]*)$/.exec(lead.slice(-1000));
  if (!found) return null;
  const [, name, operands, typed] = found;
  const operation = intrinsicOperations.get(name);
  const followsOperands = operands && operands.split('(').length === operands.split(')').length;
  if (!followsOperands && operation?.sources.length !== 0 && !typed.includes('=')) return null;
  const key = /(\w+)=(?:\w+\|)*$/.exec(typed)?.[1];
  if (key) return (indexHelps.find((index) => index.name === key)?.values ?? []).map(keyword);
  return indexHelps
    .filter(({ name, fits }) => (!operation || fits(operation)) && !typed.includes(`${name}=`))
    .map(({ name, help }) => ({ kind: 'setting', label: `${name}=`, help }));
}

function labels(syntax: ShaderSyntax, line: number): Completion[] {
  const { first, last } = scopeOf(syntax, line);
  return syntax.statements
    .slice(first, last + 1)
    .flatMap((statement) => (statement.kind === 'block' ? keyword(statement.label.text) : []));
}

function wordStart(text: string, letter: RegExp): number {
  let start = text.length;
  while (start > 0 && letter.test(text[start - 1])) start--;
  return start;
}

function operations(withResult: boolean): Completion[] {
  return operationHelps
    .filter(({ hasResult }) => hasResult === withResult)
    .map(({ name, signature, help }) => ({
      kind: 'operation',
      label: name,
      detail: signature,
      help,
    }));
}

function roles(): Completion[] {
  return [...textureRoles].map(([label, help]) => ({ kind: 'keyword', label, help }));
}

/** Nearest first. A phi may read any value of its function; others skip the arms that have closed. */
function valuesInScope(syntax: ShaderSyntax, cursorLine: number, word: string): Completion[] {
  const { statements, constructs } = syntax;
  const { first, last } = scopeOf(syntax, cursorLine);
  const isPhi = instructionAt(syntax, cursorLine)?.form === 'phi';
  const armStarts = new Map<number, number>();
  for (const { kind, line, middleLine, endLine } of isPhi ? [] : constructs) {
    if (kind !== 'if') continue;
    armStarts.set(middleLine, line);
    if (statements[endLine].kind === 'close') armStarts.set(endLine, line);
  }

  const wanted = word.replace('%', '');
  const items: Completion[] = [];
  for (let line = isPhi ? last : Math.min(cursorLine - 1, last); line >= first; line--) {
    line = armStarts.get(line) ?? line;
    const label = nameDefinedBy(statements[line]);
    if (!label?.includes(wanted)) continue;
    items.push({ kind: 'value', label, detail: codeText(syntax, line) });
    if (items.length === mostValues) break;
  }
  return items;
}

function nameDefinedBy(statement: Statement): string | null {
  return statement.kind === 'register' ? statement.name.text : valueDefinedBy(statement);
}

type Choice = Pick<Completion, 'label' | 'help'>;

function completeSetting(typed: string): Completions {
  const start = wordStart(typed, /[\w-]/);
  const key = /([\w-]+)=([\w-]+,)*$/.exec(typed.slice(0, start))?.[1];
  const choices = key
    ? settingValues(key)
    : Object.entries(settingHelp).map(([name, help]) => ({ label: `${name}=`, help }));
  return {
    items: choices.map((choice) => ({ kind: 'setting', ...choice })),
    start,
    incomplete: false,
  };
}

function settingValues(key: string): Choice[] {
  switch (key) {
    case 'target':
      return targets.map(({ name, description }) => ({ label: name, help: description }));
    case 'allocator':
      return [...allocatorNames, 'default' as const].map((label) => ({
        label,
        help: allocatorHelp[label],
      }));
    case 'enable':
      return [...switchesThatAre(false), ...switchesThatAre(true)];
    case 'disable':
      return [...switchesThatAre(true), ...switchesThatAre(false)];
    case 'stage':
      return stages.map((label) => ({ label }));
    case 'dim':
      return textureShapes.map((label) => ({ label }));
    default:
      return [];
  }
}

function switchesThatAre(onByDefault: boolean): Choice[] {
  return currentPipeline()
    .switches.filter((entry) => entry.onByDefault === onByDefault)
    .map(({ name, help }) => ({ label: name, help }));
}
