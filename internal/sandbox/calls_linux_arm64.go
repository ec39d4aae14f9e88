package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

func oldMetadataCalls() map[uint32]func(args) change { return nil }

func oldTimeCalls() []uint32 { return nil }

func openCalls() map[uint32]uint32 { return map[uint32]uint32{unix.SYS_OPENAT: 2} }

func oldEntryCalls() map[uint32]func(args) errand { return nil }
