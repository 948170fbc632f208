"""Libraries that export variables with the same names as the injected library's functions."""

from pathlib import Path

from harness import ASAN_RUNTIME, RecorderTest, execute

SOURCES = Path(__file__).parent.parent / "doubles"
POINTERS, USER, HOST = (SOURCES / f"pointers{part}.c" for part in ("", "_user", "_host"))
LOADED, ALREADY_LOADED = "null: 7\n", "null: 0\n"
USED = "first value: 42\naddresses: 1 1\ndlsym: 1\nprotection: r--p\n"
FOUND = "by handle: 42\n"


class Unoptimised(RecorderTest):
    optimisation = "-O0"

    def build(self, name, *arguments):
        path = self.scratch / name
        flags = [self.optimisation, "-D_GNU_SOURCE", "-Wl,-z,relro,--no-as-needed"]
        search = [f"-L{self.scratch}", f"-Wl,-rpath,{self.scratch}"]
        result = execute(["cc", *flags, *search, "-o", path, *arguments])
        self.assertEqual(result.returncode, 0, result.stderr)
        return path

    def library(self, name, *arguments):
        return self.build(f"lib{name}.so", "-shared", "-fPIC", *arguments)

    def program(self, *arguments):
        return self.build("program", *arguments, *(["-fsanitize=address"] if ASAN_RUNTIME else []))

    def check(self, command, output, launches=1, env=None):
        recording = self.record_unchanged(command, env)
        self.assertEqual((self.bare.returncode, self.bare.stdout), (0, output), self.bare.stderr)
        self.assertEqual(len(recording.launches), launches)

    def check_plugins(self, how, plugins, output, launches=1):
        self.check([self.program(HOST), how, *plugins], output, launches)

    def test_linked_to_a_program_that_copies_them_or_does_not(self):
        for early, output in ([], LOADED), (["-DIN_CONSTRUCTOR"], LOADED + ALREADY_LOADED):
            self.library("pointers", POINTERS, *early)
            for flags in ["-fPIC", "-pie"], ["-fPIE", "-pie"], ["-fno-pic", "-no-pie"]:
                with self.subTest(early=early, flags=flags):
                    self.check([self.program(USER, "-lpointers", *flags)], output + USED)

    def test_linked_through_a_second_library(self):
        self.library("pointers", POINTERS)
        self.library("user", USER, "-lpointers")
        self.check([self.program("-luser")], LOADED + USED)

    def test_plugin(self):
        for early, output in ([], LOADED), (["-DIN_CONSTRUCTOR"], LOADED + ALREADY_LOADED):
            plugin = self.library("plugin", POINTERS, USER, *early)
            for how in "LOCAL", "GLOBAL":
                with self.subTest(how, early=early):
                    self.check_plugins(how, [plugin], output + USED + FOUND)

    def test_local_plugins_have_their_own_and_global_ones_share(self):
        plugins = [self.library(name, POINTERS, USER) for name in ("first", "second")]
        for how, second in ("LOCAL", LOADED), ("GLOBAL", ALREADY_LOADED):
            with self.subTest(how):
                self.check_plugins(how, plugins, LOADED + USED + FOUND + second + USED + FOUND, 2)

    def test_plugin_that_uses_a_global_library_without_linking_to_it(self):
        plugins = [self.library("pointers", POINTERS), self.library("user", USER)]
        self.check_plugins("GLOBAL", plugins, FOUND + LOADED + USED)

    def test_libraries_of_one_plugin_share_the_first_definition(self):
        for name in "first", "second":
            self.library(name, POINTERS, "-DIN_CONSTRUCTOR")
        self.library("between", "-lsecond")
        plugin = self.library("plugin", USER, "-lfirst", "-lbetween")
        self.check_plugins("LOCAL", [plugin], LOADED + ALREADY_LOADED * 2 + USED + FOUND)

    def test_plugin_with_the_file_name_of_another_ones_library(self):
        self.library("pointers", POINTERS)
        (self.scratch / "elsewhere").mkdir()
        namesake = self.build("elsewhere/libpointers.so", "-shared", "-fPIC", POINTERS, USER)
        plugins = [self.library("user", USER, "-lpointers"), namesake]
        self.check_plugins("LOCAL", plugins, (LOADED + USED + FOUND) * 2, 2)

    def test_plugin_that_is_unloaded_and_loaded_again(self):
        self.library("pointers", POINTERS)
        plugins = [self.library("user", USER, "-lpointers")] * 2
        self.check_plugins("UNLOAD", plugins, (LOADED + USED + FOUND + "unloaded: 1\n") * 2, 2)

    def test_threads_that_load_at_once(self):
        plugins = [self.library(name, POINTERS, "-DIN_CONSTRUCTOR") for name in "1234"]
        self.check_plugins("THREADS", plugins, LOADED * 800, 0)

    def test_program_built_with_a_sanitizer(self):
        self.library("pointers", POINTERS, "-DIN_CONSTRUCTOR")
        for sanitizer in "address", "thread":
            with self.subTest(sanitizer):
                program = self.build("program", USER, "-lpointers", f"-fsanitize={sanitizer}")
                if ASAN_RUNTIME or execute([program]).returncode:
                    self.skipTest("needs a plain gpuwhy and a sanitizer that works here")
                self.check([program], LOADED + ALREADY_LOADED + USED)

    def test_sanitizer_that_is_preloaded_and_so_starts_after_the_library(self):
        runtime = execute(["cc", "-print-file-name=libasan.so"]).stdout.strip()
        if ASAN_RUNTIME or not Path(runtime).is_absolute():
            self.skipTest("needs a plain gpuwhy and AddressSanitizer")
        self.library("pointers", POINTERS)
        self.check([self.program(USER, "-lpointers")], LOADED + USED, env={"LD_PRELOAD": runtime})


class Optimised(Unoptimised):
    optimisation = "-O2"
