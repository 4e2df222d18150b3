; A little of all that MIR can hold: calls, a stack, inline asm, atomics, LDS, alias scopes,
; whole-wave code, spills and debug values. LLVM 19 and 22 both read it.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x float] poison
@"odd name" = external addrspace(4) constant [4 x i32]

define internal fastcc i32 @"größe's"(<32 x i32> %wide, i32 %on_stack, ptr addrspace(5) %p) #1 {
  %kept = call i32 asm sideeffect "s_mov_b32 $0, 1 ; one, two", "=s,~{s40},~{v41}"()
  %lane = extractelement <32 x i32> %wide, i32 %on_stack
  store volatile i32 %lane, ptr addrspace(5) %p
  %sum = add nuw nsw i32 %kept, %on_stack
  ret i32 %sum
}

define amdgpu_kernel void @loop(ptr addrspace(1) noalias %out, ptr addrspace(1) %in, i32 %n) #0 !dbg !5 {
entry:
  %slots = alloca [8 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr float, ptr addrspace(3) @tile, i32 %id
  br label %the.loop

the.loop:
  %i = phi i32 [ %id, %entry ], [ %next, %the.loop ]
  %total = phi float [ 0.0, %entry ], [ %more, %the.loop ]
  %at = getelementptr float, ptr addrspace(1) %in, i32 %i
  %x = load float, ptr addrspace(1) %at, !alias.scope !2, !dbg !7
  call void @llvm.dbg.value(metadata float %x, metadata !8, metadata !DIExpression()), !dbg !7
  %more = call fast float @llvm.fma.f32(float %x, float %x, float %total)
  store float %more, ptr addrspace(3) %cell, !noalias !2
  %next = add i32 %i, 64
  %again = icmp ult i32 %next, %n
  br i1 %again, label %the.loop, label %done

done:
  fence syncscope("workgroup") release
  %k = load i32, ptr addrspace(4) @"odd name"
  %tied = call i32 asm "v_add_u32 $0, $1, $2", "=&v,0,s"(i32 %i, i32 %k)
  %r = call fastcc i32 @"größe's"(<32 x i32> zeroinitializer, i32 %tied, ptr addrspace(5) %slots)
  %old = atomicrmw add ptr addrspace(1) %out, i32 %r syncscope("agent") seq_cst
  ret void
}

define amdgpu_kernel void @waves(ptr addrspace(1) %out, i32 %n) #2 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call <8 x i32> asm sideeffect "", "=s"()
  %b = call <8 x i32> asm sideeffect "", "=s"()
  %c = call <8 x i32> asm sideeffect "", "=s"()
  %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %id, i32 0)
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %filled, i32 273, i32 15, i32 15, i1 false)
  %whole = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %moved)
  call void asm sideeffect "", "s"(<8 x i32> %a)
  call void asm sideeffect "", "s"(<8 x i32> %b)
  call void asm sideeffect "", "s"(<8 x i32> %c)
  store i32 %whole, ptr addrspace(1) %out, !nontemporal !10
  ret void
}

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="1,256" }
attributes #1 = { noinline nounwind }
attributes #2 = { nounwind "amdgpu-num-sgpr"="32" }

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!9}

!0 = distinct !{!0, !"domain"}
!1 = distinct !{!1, !0, !"scope"}
!2 = !{!1}
!3 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !4, emissionKind: FullDebug)
!4 = !DIFile(filename: "features.cl", directory: ".")
!5 = distinct !DISubprogram(name: "loop", file: !4, line: 1, type: !6, unit: !3)
!6 = !DISubroutineType(types: !{null})
!7 = !DILocation(line: 2, column: 3, scope: !5)
!8 = !DILocalVariable(name: "x", scope: !5, file: !4, line: 2)
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = !{i32 1}
