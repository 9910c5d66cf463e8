;; A plugin of ABI 1, and the source of plugin.wasm. Its remarks use every field that the ABI had at first.
;; The last one repeats the calls that it got: `configure` as its why and `review` as its fix, with ` for ".
(module
  (memory (export "memory") 2)
  (global $length (mut i32) (i32.const 0))
  ;; The reply to `review` is at 1024. This is the end of what is written of it.
  (global $end (mut i32) (i32.const 1570))
  (data (i32.const 16) "\18\00\00\00" "{\"ok\":{\"name\":\"frozen\"}}")
  (data (i32.const 64) "\",\"fix\":\"")
  (data (i32.const 96) "\"}]}}")
  (data (i32.const 1028)
    "{\"ok\":{\"remarks\":["
    "{\"workload\":0,\"rule\":\"replicas\",\"severity\":\"error\",\"field\":{\"workload\":\"spec.replicas\"},\"message\":\"Too few\",\"why\":\"One may fail.\",\"fix\":\"Run three.\",\"set\":3},"
    "{\"workload\":0,\"rule\":\"team\",\"severity\":\"warning\",\"field\":{\"pod\":\"metadata.labels[example.com/team]\"},\"message\":\"No team\",\"set\":\"shop\"},"
    "{\"workload\":0,\"rule\":\"tty\",\"severity\":\"info\",\"field\":{\"container\":{\"name\":\"app\",\"path\":\"tty\"}},\"message\":\"A terminal\",\"set\":false},"
    "{\"workload\":0,\"rule\":\"heard\",\"severity\":\"info\",\"field\":{\"workload\":\"kind\"},\"message\":\"Calls\",\"why\":\"")

  (func $append (param $from i32) (param $count i32) (param $quote i32)
    (local $byte i32)
    (loop $next
      (local.set $byte (i32.load8_u (local.get $from)))
      (i32.store8 (global.get $end) (select (local.get $quote) (local.get $byte) (i32.eq (local.get $byte) (i32.const 34))))
      (global.set $end (i32.add (global.get $end) (i32.const 1)))
      (local.set $from (i32.add (local.get $from) (i32.const 1)))
      (br_if $next (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  (func (export "podfit_abi") (result i32) (i32.const 1))
  (func (export "podfit_buffer") (param i32) (result i32) (global.set $length (local.get 0)) (i32.const 65536))
  (func (export "podfit_chunk"))
  (func (export "podfit_request") (result i32)
    (local $is_first i32)
    (local.set $is_first (i32.eq (global.get $end) (i32.const 1570)))
    (call $append (i32.const 65536) (global.get $length) (i32.const 96))
    (if (local.get $is_first)
      (then
        (call $append (i32.const 64) (i32.const 9) (i32.const 34))
        (return (i32.const 16))))
    (call $append (i32.const 96) (i32.const 5) (i32.const 34))
    (i32.store (i32.const 1024) (i32.sub (global.get $end) (i32.const 1028)))
    (i32.const 1024)))
