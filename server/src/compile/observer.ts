/** What happens between passes: validation for `--verify`, and dumps for `--print-after`. */
import type { Origin } from '../base/locations';
import { printProgram } from '../machine/print';
import type { MachineProgram } from '../machine/program';
import type { Fault } from '../machine/target';
import { validateProgram } from '../machine/validate';
import { printShader } from '../nir/print';
import type { Shader } from '../nir/shader';
import { validateShader } from '../nir/validate/validate';
import type { CompileRequest } from './options';

/** A check caught the compiler itself. */
export class CompilerFault extends Error {
  constructor(
    message: string,
    readonly origin: Origin,
  ) {
    super(message);
  }
}

export class Observer {
  readonly dumps: { pass: string; text: string }[] = [];
  readonly verifies: boolean;

  constructor(private readonly request: CompileRequest) {
    this.verifies = request.verify === true;
  }

  /** Several passes can share a walk. Its result is then that of each. */
  afterNirPasses(passes: readonly string[], shader: Shader): void {
    const pass = passes.find((name) => name === this.request.printAfter) ?? passes.join(', ');
    this.check(pass, () => validateShader(shader));
    this.dump(pass, () => printShader(shader, this.request.passNamesOn));
  }

  afterMachinePass(pass: string, program: MachineProgram): void {
    this.check(pass, () => validateProgram(program));
    this.dump(pass, () => printProgram(program));
  }

  check(pass: string, findFaults: () => readonly Fault[]): void {
    const fault = this.verifies ? findFaults().at(0) : undefined;
    if (fault) throw new CompilerFault(`after ${pass}: ${fault.message}`, fault.origin);
  }

  /** One pass gives its last run, and `all` gives every run that changed the text. */
  dump(pass: string, print: () => string): void {
    this.request.checkpoint?.();
    if (this.request.printAfter === pass) {
      this.dumps[0] = { pass, text: print() };
    } else if (this.request.printAfter === 'all') {
      const text = print();
      if (text !== this.dumps.at(-1)?.text) this.dumps.push({ pass, text });
    }
  }
}
