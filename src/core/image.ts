export interface Image {
  image: Buffer;
  mediaType: "image/png" | "image/jpeg" | "image/gif" | "image/webp";
}

const SIGNATURES: [RegExp, Image["mediaType"]][] = [
  [/^89504e47/, "image/png"],
  [/^ffd8ff/, "image/jpeg"],
  [/^47494638/, "image/gif"],
  [/^52494646.{8}57454250/, "image/webp"],
];

/** Types an image by its bytes, since names and headers are often wrong. */
export function imageOf(image: Buffer): Image | undefined {
  const start = image.toString("hex", 0, 12);
  const mediaType = SIGNATURES.find(([signature]) => signature.test(start))?.[1];
  return mediaType && { image, mediaType };
}
