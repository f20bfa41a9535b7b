#!/usr/bin/env python3
"""The cache, and what a full disk, a closed pipe, a signal or a timeout leaves behind."""

import contextlib
import json
import os
import resource
import shutil
import signal
import time
from pathlib import Path

from harness import ONE_BLOCK, PROGRAM, RACY, ROOT, SAFE, CommandTest, main, npy

NOBODY = 65534


def cache_entries(cache):
    return [path for path in cache.rglob("*") if len(path.name) == 64]


class Cache(CommandTest):
    def cached(self, status, *arguments):
        return self.report(status, *arguments)["cached"]

    def test_a_second_run_says_the_same_from_the_cache(self):
        dumps = self.write("a.tir", SAFE), self.write("b.tir", RACY)
        self.assertEqual(self.output(1, *dumps), self.output(1, *dumps))
        self.assertEqual((self.cached(1, *dumps), self.cached(1, "--no-cache", *dumps)), (2, 0))

    def test_any_change_is_a_miss(self):
        self.assertEqual(self.cached(0, self.write("a.tir", SAFE)), 0)
        self.assertEqual(self.cached(1, self.write("a.tir", RACY)), 0)
        self.write("a.yaml", ONE_BLOCK)
        self.assertEqual(self.cached(0, "a.tir"), 0)
        self.assertEqual(self.cached(2, "a.tir", "--launches"), 0)

    def test_a_change_in_a_file_that_the_contract_names_is_a_miss(self):
        launch = "launches: [{grid: [1], args: {out: {elements: 64, file: out.npy}}}]"
        self.write("a.yaml", f'params: [out: pointer]\nrequires: ["out[0] == 5"]\n{launch}\n')
        self.write("out.npy", npy([5] * 64))
        self.assertEqual([self.cached(0, self.write("a.tir", SAFE)) for _ in range(2)], [0, 1])
        self.write("out.npy", npy([6] * 64))
        self.refusal("a.tir")

    def test_a_damaged_or_misplaced_entry_is_a_miss(self):
        self.output(0, self.write("safe.tir", SAFE))
        (other,) = cache_entries(self.cache)
        self.output(1, self.write("a.tir", RACY))
        (entry,) = set(cache_entries(self.cache)) - {other}
        whole = entry.read_bytes()
        for damaged in (b"", whole[:-40], whole.replace(b'"race"', b'"race-free"'), other.read_bytes()):
            entry.write_bytes(damaged)
            self.assertEqual(self.cached(1, "a.tir"), 0)

    def test_an_unusable_cache_changes_nothing(self):
        self.output(1, self.write("a.tir", RACY), "--cache-dir", "a.tir")

    def test_old_entries_go(self):
        self.output(0, self.write("a.tir", SAFE))
        for path in self.cache.glob("*/*"):
            os.utime(path, (0, 0))
        self.output(0, self.write("b.tir", SAFE))
        self.assertEqual((len(cache_entries(self.cache)), self.cached(0, "b.tir")), (1, 1))

    def test_concurrent_runs_agree(self):
        for i in range(6):
            self.write(f"k/{i}.tir", RACY if i % 2 else SAFE)
        outputs = {process.communicate() for process in [self.start("k") for _ in range(4)]}
        self.assertEqual((len(outputs), self.cached(1, "k")), (1, 6))


def state_of(pid):
    """A worker's state and parent; None for a process that is gone, or is no worker."""
    with contextlib.suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text(errors="replace").partition("(tileverify-job)")[2].split()
        return (fields[0], int(fields[1])) if fields else None


class Mishaps(CommandTest):
    def start_and_stop_a_worker(self, *arguments):
        """Returns the run, and one of its workers, which is stopped in mid-work."""
        for i in range(12):
            self.write(f"k/{i}.tir", SAFE + "// time to be caught\n" * 20_000)
        bystanders = set(os.listdir("/proc"))
        for _ in range(200):
            shutil.rmtree(self.cache, ignore_errors=True)
            (self.folder / "log.sarif").unlink(missing_ok=True)
            process = self.start("k", "-j1", "--format=json", *arguments)
            while process.poll() is None:
                for worker in map(int, set(os.listdir("/proc")) - bystanders):
                    if self.stop_if_child(worker, process.pid):
                        return process, worker
            process.communicate()
        self.fail("no worker was seen")

    def stop_if_child(self, worker, parent):
        if (state_of(worker) or (None, None))[1] != parent:
            return False
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker, signal.SIGSTOP)
        while (state := state_of(worker)) and state[0] in "RSD":
            time.sleep(0.001)
        return state == ("T", parent)

    def undecided(self, process):
        records = json.loads(process.communicate()[0])["kernels"]
        reasons = [(record["reason"], record["advice"]) for record in records if record["verdict"] == "unknown"]
        self.assertEqual((process.returncode, len(records)), (3, 12))
        self.assertEqual(len(cache_entries(self.cache)), 12 - len(reasons))
        return reasons

    def test_a_killed_worker_costs_one_verdict_which_is_not_cached(self):
        process, worker = self.start_and_stop_a_worker()
        os.kill(worker, signal.SIGKILL)
        ((reason, _),) = self.undecided(process)
        self.assertIn("died", reason)

    def test_a_timeout_is_unknown_and_not_cached(self):
        process, worker = self.start_and_stop_a_worker("--timeout=1")
        ((reason, advice),) = set(self.undecided(process))
        self.assertEqual(reason, "timeout: no answer within 1 s")
        self.assertIn("raise --timeout", advice)
        self.assertIsNone(state_of(worker))

    def test_a_proof_report_does_not_count_against_the_timeout(self):
        """This report takes over ten times as long as its verdict. A busy machine may need another try."""
        dump = ROOT / "kernels/gemm_persistent.tir"
        for _ in range(8):
            timeout = 3 * self.records(0, dump, "--no-cache")[0]["seconds"]
            with self.start(dump, "--proofs=out", f"--timeout={timeout}", "--format=json") as process:
                (record,) = json.loads(process.communicate()[0])["kernels"]
            if "proof" in record and record["seconds"] > timeout:
                return self.assertEqual((process.returncode, record["verdict"]), (0, "race-free"))
        self.fail("no report outlasted the timeout")

    def test_a_kernel_over_the_memory_limit_is_unknown_and_not_cached(self):
        self.write("a.tir", SAFE)
        self.write("tileverify.yaml", "options: {memory: 1}\n")
        for options in (["--memory=1", "--no-settings"], []):
            (record,) = self.records(3, "a.tir", *options)
            self.assertEqual(record["reason"], "out of memory: no answer within 1 MiB")
            self.assertIn("raise --memory", record["advice"])
            self.assertFalse(cache_entries(self.cache))
        self.write("tileverify.yaml", "options: {memory: 2000}\n")
        self.assertEqual(self.records(0, "a.tir")[0]["verdict"], "race-free")

    def test_no_worker_outlives_the_run(self):
        for interruption in (signal.SIGTERM, signal.SIGKILL):
            process, _ = self.start_and_stop_a_worker("--sarif", "log.sarif")
            process.send_signal(interruption)
            process.communicate(timeout=60)  # a worker that lived on would hold the pipes open
            self.assertEqual(process.returncode, -interruption)
            self.assertFalse((self.folder / "log.sarif").exists())

    def test_lost_output_is_not_a_pass(self):
        self.write("a.tir", SAFE)
        with open("/dev/full", "w") as full:
            for arguments in (["a.tir"], ["a.tir", "--format=json"], ["print", "a.tir"], ["--help"]):
                self.assertIn("No space left", self.refusal(*arguments, stdout=full))
        reader, writer = os.pipe()
        os.close(reader)
        self.run_program(-signal.SIGPIPE, "a.tir", stdout=writer)
        self.assertIn("Broken pipe", self.refusal("a.tir", stdout=writer, restore_signals=False))
        os.close(writer)

    def test_a_file_that_cannot_be_written_whole_is_not_written_at_all(self):
        def allow_small_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.write("a.tir", SAFE)
        self.write("out/log.sarif", self.output(0, "a.tir", "--format=sarif"))
        for option in ("--sarif=out/log.sarif", "--proofs=out"):
            self.assertIn("cannot write", self.refusal("a.tir", option, preexec_fn=allow_small_files))
        self.assertNotIn("proof", self.records(2, "a.tir", "--proofs=out", preexec_fn=allow_small_files)[0])
        self.assertEqual(self.files("out"), [])
        self.refusal("a.tir", "--proofs", "a.tir/out")

    def test_a_closed_folder_is_refused_before_any_work(self):
        """Root may write anywhere, so it runs a copy of the program as nobody."""
        self.write("a.tir", SAFE)
        self.folder.parent.chmod(0o755)
        (self.folder / "closed").mkdir(0o555)
        (self.folder / "secret").mkdir(0)
        options = {"executable": shutil.copy(PROGRAM, self.folder), "user": NOBODY} if os.geteuid() == 0 else {}
        for command in ("a.tir --proofs closed", "a.tir --counterexamples closed", "capture -o closed/k echo ran"):
            said = self.run_program(2, *command.split(), **options)
            self.assertEqual(said, ("", "tileverify: closed: cannot write there: Permission denied\n"))
        reasons = [record["reason"] for record in self.records(2, "secret", **options)]
        self.assertEqual(reasons, ["secret: cannot list: Permission denied"])


main()
