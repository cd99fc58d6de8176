import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { run } from '../../../deploy/services/programs.js';
import type { Fault, Stage } from '../stage.js';

function order({ sabotageFile }: Stage, what: 'crash' | 'hang' | 'hang natively' | 'lose') {
  writeFileSync(`${sabotageFile}.next`, what);
  renameSync(`${sabotageFile}.next`, sabotageFile);
}

export const threadCrashed: Fault = {
  name: 'inference thread crashed',
  mayRepeat: false,
  inflict: (stage) => stage.expectRise('urlsieve_inference_restarts_total', () => order(stage, 'crash')),
};

function hang(stage: Stage, how: 'hang' | 'hang natively') {
  return stage.expectRise('urlsieve_inference_restarts_total', () => {
    order(stage, how);
    return stage.waitForProblem(/no progress/);
  });
}

export const threadHung: Fault = {
  name: 'inference thread hung',
  mayRepeat: false,
  inflict: (stage) => hang(stage, 'hang'),
};

/** The thread cannot be ended, and must not keep the process from ending. */
export const threadStuck: Fault = {
  name: 'inference thread hung in native code, then worker stopped',
  mayRepeat: false,
  async inflict(stage) {
    const pipe = `${stage.sabotageFile}.pipe`;
    if (!existsSync(pipe)) await run('mkfifo', [pipe]);
    await hang(stage, 'hang natively');
    await stage.catchUp();
    stage.worker.child.kill('SIGTERM');
    await stage.expectExit(/stopped/);
    stage.startWorker();
  },
};

/** Every run of the engine fails, in new threads too. */
export const gpuLost: Fault = {
  name: 'GPU lost',
  mayRepeat: true,
  async inflict(stage) {
    order(stage, 'lose');
    await stage.expectExit(/the GPU is lost/);
    rmSync(stage.sabotageFile);
    stage.startWorker();
  },
};
