; gcnpipe run default tail-call-clobber.ll --target gfx906 --no-fallback -o k.s
; LLVM's mask for @inner says that the return address is lost, which is no matter after a tail call.
target triple = "amdgcn-amd-amdhsa"

define internal fastcc void @leaf(ptr addrspace(1) %p) noinline norecurse {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define internal fastcc void @inner(ptr addrspace(1) %p) noinline norecurse {
  call fastcc void @leaf(ptr addrspace(1) %p)
  store volatile i32 2, ptr addrspace(1) %p
  ret void
}

define internal fastcc void @outer(ptr addrspace(1) %p) noinline norecurse {
  store volatile i32 3, ptr addrspace(1) %p
  tail call fastcc void @inner(ptr addrspace(1) %p)
  ret void
}

define internal fastcc void @caller(ptr addrspace(1) %p) noinline norecurse {
  tail call fastcc void @outer(ptr addrspace(1) %p)
  store volatile i32 4, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  tail call fastcc void @caller(ptr addrspace(1) %p)
  ret void
}
