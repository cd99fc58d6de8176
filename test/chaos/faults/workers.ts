import { waitFor } from '../../../deploy/services/local-process.js';
import type { Worker } from '../../support/kafka.js';
import type { Fault } from '../stage.js';

const lagSeriesOf = async (worker: Worker) => (await worker.metric('urlsieve_consumer_lag')).length;

/** Each partition's lag series must be on one worker, and gone from the one that had it. */
function waitForShares(workers: Worker[], partitions: number) {
  const areShared = async () => {
    const shares = await Promise.all(workers.map(lagSeriesOf));
    return Math.min(...shares) > 0 && shares.reduce((a, b) => a + b) === partitions;
  };
  return waitFor(`${workers.length} workers to share ${partitions} partitions`, areShared, 60_000);
}

export const workerKilled: Fault = {
  name: 'worker killed',
  mayRepeat: true,
  async inflict(stage) {
    await stage.worker.stop('SIGKILL');
    stage.startWorker();
  },
};

export const workerStopped: Fault = {
  name: 'worker stopped',
  mayRepeat: false,
  async inflict(stage) {
    await stage.stopGracefully();
    stage.startWorker();
  },
};

export const scaling: Fault = {
  name: 'scaling 1, 3, 1',
  mayRepeat: false,
  async inflict(stage) {
    const partitions = await stage.inputPartitionCount();
    const workers = [stage.worker, stage.addWorker(), stage.addWorker()];
    await waitForShares(workers, partitions);
    await stage.feeder.burst(2000);
    stage.worker = stage.random.pick(workers);
    const leaving = workers.filter((worker) => worker !== stage.worker);
    await Promise.all(leaving.map((worker) => stage.stopGracefully(worker)));
    await waitForShares([stage.worker], partitions);
  },
};

export const workerFrozen: Fault = {
  name: 'worker frozen past its session',
  mayRepeat: true,
  async inflict(stage) {
    stage.worker.child.kill('SIGSTOP');
    const partitions = await stage.inputPartitionCount();
    const heir = stage.addWorker();
    await waitForShares([heir], partitions);
    await stage.catchUp();
    stage.worker.child.kill('SIGCONT');
    await waitForShares([stage.worker, heir], partitions);
    await stage.stopGracefully(heir);
  },
};
