declare module "greedy-mesher" {
  interface Mask {
    data: Int32Array;
    shape: number[];
    stride: number[];
    offset: number;
  }
  export default function compile(options: {
    order: number[];
    append(u0: number, v0: number, u1: number, v1: number, value: number): void;
  }): (mask: Mask) => void;
}
