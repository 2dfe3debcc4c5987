;; The component around the engine. It imports `node.wit`, and exports what a skill does and what a build needs.
;;
;; The memory has a module to itself, which comes first. A snapshot replaces only that module's data, so the engine's
;; code is compiled once for all skills.
(component
  (import "skill-sandbox:node/host@0.1.0" (instance $host
    (type $any (variant
      (case "nothing") (case "flag" bool) (case "number" f64) (case "text" string) (case "bytes" (list u8))
      (case "json" string) (case "failure" string)))
    (export "value" (type $value (eq $any)))
    (export "call" (func (param "name" string) (param "arguments" (list $value)) (result (list $value))))))

  (core module $base
    (memory (export "memory") 1)
    ;; The host's import needs the engine's allocator, and the engine needs that import. This slot breaks the circle.
    (table (export "allocator") 1 1 funcref)
    (type $allocate (func (param i32) (result i32)))
    (func (export "realloc") (param $old i32) (param $old-size i32) (param $align i32) (param $size i32) (result i32)
      (call_indirect (type $allocate) (local.get $size) (i32.const 0)))

    ;; `src/host/memory.rs` describes these three. Address 16 is the far end of the stack.
    (func (export "scratch") (param i32 i32 i32 i32) (result i32) (i32.const 16))
    (func (export "read") (result i32)
      (i32.store (i32.const 16) (i32.const 0))
      (i32.store (i32.const 20) (i32.shl (memory.size) (i32.const 16)))
      (i32.const 16))
    (func (export "write") (param $pages i32) (param $word i32) (param $count i32)
      (drop (memory.grow (i32.sub (local.get $pages) (memory.size))))
      (loop $next
        (if (local.get $count)
          (then
            (i32.store (i32.load (local.get $word)) (i32.load offset=4 (local.get $word)))
            (local.set $word (i32.add (local.get $word) (i32.const 8)))
            (local.set $count (i32.sub (local.get $count) (i32.const 1)))
            (br $next))))))
  (core instance $base (instantiate $base))
  (alias core export $base "memory" (core memory $memory))
  (alias core export $base "realloc" (core func $realloc))
  (core func $call (canon lower (func $host "call") (memory $memory) (realloc $realloc)))

  ;; The build puts the engine's code in place of this module, the second.
  (core module $engine)
  (core instance $engine (instantiate $engine
    (with "env" (instance $base))
    (with "host" (instance (export "call" (func $call))))))

  (core module $wiring
    (import "base" "allocator" (table 1 1 funcref))
    (import "engine" "allocate" (func $allocate (param i32) (result i32)))
    (elem (i32.const 0) func $allocate))
  (core instance (instantiate $wiring (with "base" (instance $base)) (with "engine" (instance $engine))))

  (type $error (record (field "message" string) (field "stack" (option string))))
  (export $handler-error "handler-error" (type $error))
  (func (export "handle") (param "request" string) (result (result string (error $handler-error)))
    (canon lift (core func $engine "handle") (memory $memory) (realloc $realloc)))
  (func (export "start") (canon lift (core func $engine "start")))
  (func (export "prepare") (param "step" string) (result (result string (error string)))
    (canon lift (core func $engine "prepare") (memory $memory) (realloc $realloc)))
  (func (export "read-memory") (result (list u8)) (canon lift (core func $base "read") (memory $memory)))
  (func (export "write-memory") (param "pages" u32) (param "words" (list u64))
    (canon lift (core func $base "write") (memory $memory) (realloc (core func $base "scratch")))))
