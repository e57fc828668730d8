#!/usr/bin/env node
import { runCommandLine } from './cli/program';

void runCommandLine(process.argv, async () => (await import('./lsp/server')).startServer());
